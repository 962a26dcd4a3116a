package io.trunkline.mux.internal.wire;

/** What a member says of itself as a whole. */
public record MemberStatus(boolean spectator, boolean ready, boolean leaving) {}
