package io.trunkline.benchmarks.coordination.node;

/** What the driver can ask of a node. Arguments and answers are numbers, and times are in milliseconds. */
public enum Request {
    /** Answers with the time that the JIT compiler has spent. */
    COMPILE_TIME,
    /** Answers with 1 if the node leads and 0 if it follows, and fails while its cluster is incomplete. */
    LEADS,
    /** Takes a time, a size and a window. Multicasts with at most that many under way, and answers with their number. */
    FLOOD,
    /** Takes a time and a size. Waits for each multicast before the next, and answers with their number and the median in nanoseconds. */
    SEND_AND_WAIT,
    /** Takes the number of all multicasts so far, waits for them, and answers with a digest of their order. */
    AWAIT_DELIVERIES,
    /** Takes a time and the number in flight, and answers with the number of increments. */
    INCREMENT,
    /** Answers with the counter's value. */
    COUNTER_VALUE,
    /** Takes a time, a first lock and a count. One thread for each locks and unlocks it. Answers with the pairs and their median in nanoseconds. */
    LOCK,
    /** Answers with the number of holds that all nodes have recorded. */
    HOLDS
}
