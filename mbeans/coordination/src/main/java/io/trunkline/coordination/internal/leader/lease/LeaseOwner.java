package io.trunkline.coordination.internal.leader.lease;

import io.trunkline.coordination.internal.leader.context.ConnectedNode;
import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseTerms;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One node's session for one kind of lease, as the leader knows it. */
final class LeaseOwner {
    final long id;
    final Map<Long, QueuedClaim> claims = new LinkedHashMap<>();
    LeaseTerms terms;
    String name = "";

    @Nullable
    ConnectedNode node;

    /** Its leases run from here, which is no earlier than the sending of any renewal that it may trust. */
    long heardNanos;

    /** Whether the journal has it, or is about to. */
    boolean stored;

    /** Whether it comes from an earlier leader, and has yet to report what it holds. */
    boolean awaited;

    LeaseOwner(long id, LeaseTerms terms) {
        this.id = id;
        this.terms = terms;
    }

    void tell(LeaseReply.Builder reply) {
        if (node != null) {
            node.tell(CoordinationFrame.newBuilder()
                    .setUser(id)
                    .setLeaseReply(reply)
                    .build());
        }
    }
}
