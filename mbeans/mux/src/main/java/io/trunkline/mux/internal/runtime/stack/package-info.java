/**
 * The JChannel that a stack's services share, with the lock and timer that drive the protocol on it, and the stack's
 * settings and history.
 */
@NullMarked
package io.trunkline.mux.internal.runtime.stack;

import org.jspecify.annotations.NullMarked;
