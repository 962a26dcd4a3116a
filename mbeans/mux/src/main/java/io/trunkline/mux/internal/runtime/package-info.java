/**
 * Runs the protocol on a real JChannel, with threads and files. The classes here are a stack's multiplexer, the channel
 * that an application holds, and its connections, which join the sub-packages' parts together.
 */
@NullMarked
package io.trunkline.mux.internal.runtime;

import org.jspecify.annotations.NullMarked;
