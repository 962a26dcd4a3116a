/** What the multiplexer needs for its ordered services. The coordination module implements it on Raft. */
@NullMarked
package io.trunkline.mux.spi.ordered;

import org.jspecify.annotations.NullMarked;
