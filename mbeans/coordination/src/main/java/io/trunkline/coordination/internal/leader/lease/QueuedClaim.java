package io.trunkline.coordination.internal.leader.lease;

import io.trunkline.coordination.internal.wire.CoordinationProto.ClaimState;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.Nothing;
import java.util.function.UnaryOperator;

/** One request for a lease, which holds it or waits for it. */
final class QueuedClaim {
    final LeaseOwner owner;
    final ClaimState request;

    /** Orders the waiters, also under the next leader. */
    long ticket;

    /** Above 0 once it is granted. */
    long token;

    /** Whether an operator has asked its holder to give it up. */
    boolean mustStepDown;

    /** Whether the holder is being asked for it. */
    boolean probing;

    QueuedClaim(LeaseOwner owner, ClaimState request) {
        this.owner = owner;
        this.request = request;
        ticket = request.getTicket();
    }

    void tell(UnaryOperator<LeaseReply.Builder> reply) {
        owner.tell(reply.apply(LeaseReply.newBuilder().setClaim(request.getId())));
    }

    boolean isOwned() {
        return equals(owner.claims.get(request.getId()));
    }

    /** Takes it from its owner's claims. */
    void disown() {
        owner.claims.remove(request.getId(), this);
    }

    void stepDown() {
        mustStepDown = true;
        tell(it -> it.setStepDown(Nothing.getDefaultInstance()));
    }

    void revoke() {
        disown();
        tell(it -> it.setRevoked(Nothing.getDefaultInstance()));
    }
}
