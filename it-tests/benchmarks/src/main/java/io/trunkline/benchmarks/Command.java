package io.trunkline.benchmarks;

/** What the driver can ask of a member. Times are in milliseconds, and an answer not described is 0. */
enum Command {
    /** Connects the measured service. */
    OPEN,
    /** Connects the measured service, for group calls. */
    OPEN_DISPATCHER,
    /** Connects a second service. */
    OPEN_NEIGHBOUR,
    /** Takes a count, and connects that many idle services. */
    OPEN_IDLE,
    /** Answers with the size of the smallest view among the services. */
    VIEW_SIZE,
    /** Takes a size and a time, multicasts flat out, and answers with the messages sent since the start. */
    FLOOD,
    /** Takes a sender and a count, and answers when that many have arrived in order. */
    AWAIT,
    /** Takes a time, makes one group call after another, and answers with the median in nanoseconds. */
    CALL,
    /** Takes a time, during which the second service sleeps 100 ms per message. */
    SLEEP_IN_NEIGHBOUR,
    /** Multicasts to the second service in the background, as fast as allowed, while it sleeps. */
    FEED_NEIGHBOUR,
    /** Takes the longest time, and multicasts steadily in the background. */
    PACE,
    /** Ends the background work, and answers with the messages it has sent. */
    FINISH,
    /** Answers with the longest gap between deliveries since it was last asked, in nanoseconds. */
    LONGEST_GAP,
    /** Answers with the time the JIT compiler has spent. */
    COMPILE_TIME,
    /** Answers with the number of live threads. */
    THREADS
}
