package io.trunkline.it.faults;

import java.util.List;

/** What a {@link Trial} runs inside the nodes, beside its AMQP clients. */
interface Applications {
    Applications NONE = new Applications() {};

    /** Comes before the nodes' first start. */
    default void install(Group group) throws Exception {}

    /** Waits until the applications of these nodes get on. */
    default void awaitProgress(List<Node> side) {}

    /** Comes when every node serves. */
    default void prepareForFault() throws Exception {}

    /** Ends the applications, and checks what they have recorded. */
    default void finish() throws Exception {}
}
