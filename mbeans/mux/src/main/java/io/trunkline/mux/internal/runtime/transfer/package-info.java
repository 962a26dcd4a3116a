/**
 * Moves the bytes of a state transfer: the provider writes a snapshot to a file, and the joiner downloads it in chunks.
 */
@NullMarked
package io.trunkline.mux.internal.runtime.transfer;

import org.jspecify.annotations.NullMarked;
