package io.trunkline.coordination.internal.link;

import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import java.util.function.Consumer;

/** Something on this node that talks to the leader. The link calls it under its lock, so no method may block or call the link. */
public interface LinkUser {
    /** A leader has welcomed this node. What is sent to it after {@link #disconnected()} is lost. */
    void connected(Consumer<CoordinationFrame.Builder> leader);

    void receive(CoordinationFrame frame);

    void disconnected();

    /** Due each {@link LeaderLink#TICK_MILLIS}. */
    void tick();

    /** The node's coordination has stopped. */
    void stop(String reason);
}
