/** Scratch files for the batches that wait for a state or for a replay. */
@NullMarked
package io.trunkline.mux.internal.runtime.spool;

import org.jspecify.annotations.NullMarked;
