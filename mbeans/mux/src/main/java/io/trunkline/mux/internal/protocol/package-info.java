/** The multiplexer's logic. It has no threads, clocks, files or sockets, so a simulation can drive it. */
@NullMarked
package io.trunkline.mux.internal.protocol;

import org.jspecify.annotations.NullMarked;
