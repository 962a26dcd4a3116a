package io.trunkline.mux.internal.protocol;

import org.jgroups.Address;

/** Whom a snapshot is for. */
public record Recipient(Address joiner, long transfer) {}
