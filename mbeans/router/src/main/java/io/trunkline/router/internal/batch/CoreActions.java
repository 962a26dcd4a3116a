package io.trunkline.router.internal.batch;

/** The way to the core thread, from any thread. Actions run in the order given, and never block. */
public interface CoreActions {
    /** What an action is about. */
    enum Group {
        ROUTER_CONTROL,
        IN_PROCESS,
        CONNECTIONS,
        LINKS,
        DELIVERIES,
        MANAGEMENT
    }

    void submit(Group group, Runnable action);
}
