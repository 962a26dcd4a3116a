/** Runs the protocol on a real JChannel, with threads and spool files. */
@NullMarked
package io.trunkline.mux.internal.runtime;

import org.jspecify.annotations.NullMarked;
