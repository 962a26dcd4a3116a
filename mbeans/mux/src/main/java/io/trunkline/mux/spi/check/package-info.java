/** Checks a stack file without starting its stacks, for the command line and for a node's boot. */
@NullMarked
package io.trunkline.mux.spi.check;

import org.jspecify.annotations.NullMarked;
