package io.trunkline.mux;

/** Whether a member runs services or only watches. */
public enum Role {
    /** Runs services. */
    CORE,
    /** Sees the group and may be its master, but is in no service view, and gets no messages, calls or state. */
    SPECTATOR
}
