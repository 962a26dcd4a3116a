package io.trunkline.coordination.internal.leader.context;

import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;

/** One connection of a node, which the leader has welcomed. */
public interface ConnectedNode {
    String name();

    /** Does nothing once the connection has ended. */
    void tell(CoordinationFrame frame);
}
