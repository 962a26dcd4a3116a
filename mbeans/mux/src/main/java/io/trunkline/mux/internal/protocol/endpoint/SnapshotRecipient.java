package io.trunkline.mux.internal.protocol.endpoint;

import org.jgroups.Address;

/** Whom a snapshot is for. */
public record SnapshotRecipient(Address joiner, long transfer) {}
