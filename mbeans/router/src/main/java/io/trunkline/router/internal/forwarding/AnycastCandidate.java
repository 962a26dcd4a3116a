package io.trunkline.router.internal.forwarding;

/** What an anycast can go to: one consumer of this router, or all of another's. */
interface AnycastCandidate {
    /** Where it stands in its address's rotation. */
    final class Turn {
        double due;
    }

    Turn turn();

    int consumers();

    /** The unsettled deliveries of its least loaded consumer, at most. */
    int load();

    boolean hasRoom();

    void take(RoutedMessage routed);
}
