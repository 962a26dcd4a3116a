/**
 * The multiplexer's logic. It has no threads, clocks, files or sockets, and neither have its sub-packages, so a
 * simulation can drive it. Start at {@link io.trunkline.mux.internal.protocol.MuxCore}. The classes here run the sub-
 * packages' parts in order, and decide whether a host that leaves must save its state.
 */
@NullMarked
package io.trunkline.mux.internal.protocol;

import org.jspecify.annotations.NullMarked;
