package io.trunkline.mux.internal.wire;

import org.jgroups.Address;

/**
 * A sender's promise to supply one receiver with every batch above {@code base}.
 *
 * @param epoch rises whenever the promise is replaced, which rebases numbers and credit between the two
 * @param merged whether a merge made it; all hosts from the other side then get the same base
 */
public record StreamAdmission(Address receiver, long receiverIncarnation, long epoch, long base, boolean merged) {}
