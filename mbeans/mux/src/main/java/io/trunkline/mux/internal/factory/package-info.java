/** Ties a factory's stack file to its running stacks. */
@NullMarked
package io.trunkline.mux.internal.factory;

import org.jspecify.annotations.NullMarked;
