package io.trunkline.mux;

/** What a member is there for. */
public enum Role {
    /** Runs services. */
    CORE,
    /** Sees the group and may be its master, but is in no service view, and gets no messages, calls or state. */
    SPECTATOR
}
