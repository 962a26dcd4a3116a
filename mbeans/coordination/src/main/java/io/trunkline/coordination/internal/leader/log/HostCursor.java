package io.trunkline.coordination.internal.leader.log;

import io.trunkline.coordination.internal.leader.context.ConnectedNode;
import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogReply;
import java.util.OptionalLong;

/** How far one host has a log, on one connection. */
final class HostCursor {
    final ConnectedNode node;
    final long id;

    /** The next entry to send, or 0 before it has a place in the log. */
    long nextIndex;

    long appliedIndex;

    /** The last of its own entries that was taken, and the last that is committed. */
    long appendedSequence;

    long committedSequence;

    /** Whether it has been told that it has joined, and has not left. */
    boolean joined;

    /** Whether its next entries are being read from the journal. */
    boolean reading;

    /** Whether it has been offered a snapshot, and has not applied it. */
    boolean installing;

    /** When it may next be asked for a snapshot, if it has failed to supply one. */
    OptionalLong excusedUntilNanos = OptionalLong.empty();

    HostCursor(ConnectedNode node, long id) {
        this.node = node;
        this.id = id;
    }

    void tell(LogReply.Builder reply) {
        node.tell(CoordinationFrame.newBuilder()
                .setUser(id)
                .setLogReply(reply.setCommittedSequence(committedSequence))
                .build());
    }
}
