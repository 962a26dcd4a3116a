/**
 * Decides the steps of a state transfer: the joiner's flush rounds and downloads, and the snapshots that a provider
 * owes.
 */
@NullMarked
package io.trunkline.mux.internal.protocol.transfer;

import org.jspecify.annotations.NullMarked;
