package io.trunkline.coordination.internal.leader.lease;

import io.trunkline.coordination.internal.format.CoordinationNames;
import io.trunkline.coordination.internal.format.CoordinationRecords;
import io.trunkline.coordination.internal.leader.context.ConnectedNode;
import io.trunkline.coordination.internal.leader.context.LeaderJournal;
import io.trunkline.coordination.internal.leader.context.TooEarlyException;
import io.trunkline.coordination.internal.wire.CoordinationProto.ClaimState;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseRequest;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseTerms;
import io.trunkline.coordination.internal.wire.CoordinationProto.Nothing;
import io.trunkline.journal.spi.Changes;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** The nodes' sessions for one kind of lease. It renews and expires them, and takes them over from the leader before. */
public final class LeaseTable {
    private static final System.Logger LOG = System.getLogger(LeaseTable.class.getName());

    private final LeaseKind kind;
    private final LeaderJournal journal;
    private final LongSupplier clockNanos;
    private final LeaseQueues queues;
    private final Map<Long, LeaseOwner> owners = new LinkedHashMap<>();

    /** The inherited sessions that have not reported, and whose end is not committed. */
    private int unaccounted;

    /** Loads the sessions, and so blocks. */
    public LeaseTable(LeaseKind kind, LeaderJournal journal, TokenSequence tokens, LongSupplier clockNanos)
            throws IOException {
        this.kind = kind;
        this.journal = journal;
        this.clockNanos = clockNanos;
        queues = new LeaseQueues(kind, tokens, clockNanos, () -> unaccounted == 0);
        for (var stored : CoordinationRecords.readAll(journal.journal(), CoordinationRecords.SESSIONS)
                .entrySet()) {
            var owner = new LeaseOwner(stored.getKey(), LeaseTerms.parseFrom(stored.getValue()));
            if (owner.terms.getKind() == kind) {
                owner.stored = true;
                owner.awaited = true;
                owners.put(owner.id, owner);
                unaccounted++;
            }
        }
    }

    /** The leases that earlier leaders have renewed run from this moment. */
    public void inherit(long inheritedNanos) {
        owners.values().forEach(it -> it.heardNanos = inheritedNanos);
    }

    public void grantAll() {
        queues.grantAll();
    }

    /** Throws while a holder may be missing. */
    public LeaseQueues completeQueues() {
        if (unaccounted > 0) {
            throw new TooEarlyException("the leader is new, and waits until each node has reported its "
                    + CoordinationNames.word(kind) + "s or its leases have run out");
        }
        return queues;
    }

    public void take(ConnectedNode node, long session, LeaseRequest request) {
        if (request.hasReport()) {
            report(
                    node,
                    owners.computeIfAbsent(
                            session,
                            id -> new LeaseOwner(id, request.getReport().getTerms())),
                    request.getReport());
            return;
        }
        LeaseOwner owner = owners.get(session);
        if (owner == null || !node.equals(owner.node)) {
            return;
        }
        switch (request.getRequestCase()) {
            case CLAIM -> queues.add(new QueuedClaim(owner, request.getClaim()));
            case RELEASE -> {
                Optional.ofNullable(owner.claims.get(request.getRelease())).ifPresent(queues::remove);
                if (request.getConfirm()) {
                    owner.tell(released(request.getRelease()));
                }
            }
            case PROBED -> queues.probed(request.getProbed());
            case RENEW -> renew(owner, request.getRenew());
            case END -> {
                dropWaiters(owner);
                end(owner, () -> owner.tell(released(request.getEnd())));
            }
            default -> {}
        }
    }

    private static LeaseReply.Builder released(long claim) {
        return LeaseReply.newBuilder().setClaim(claim).setReleased(Nothing.getDefaultInstance());
    }

    private void report(ConnectedNode node, LeaseOwner owner, LeaseRequest.Report report) {
        owner.node = node;
        owner.name = node.name();
        owner.heardNanos = clockNanos.getAsLong();
        Map<Long, QueuedClaim> unmentioned = new LinkedHashMap<>(owner.claims);
        for (ClaimState state : report.getClaimsList()) {
            QueuedClaim known = unmentioned.remove(state.getId());
            var claim = new QueuedClaim(owner, state);
            if (known != null) {
                // Only holders outlast a connection. This one may not have heard of its grant.
                if (state.getToken() == 0) {
                    queues.confirm(known);
                }
                if (known.mustStepDown) {
                    known.stepDown();
                }
            } else if (state.getToken() == 0) {
                queues.add(claim);
            } else if (owner.awaited) {
                queues.adopt(claim);
            } else {
                claim.revoke();
            }
        }
        unmentioned.values().forEach(queues::remove);
        if (owner.awaited) {
            owner.awaited = false;
            accountFor();
        }
    }

    private void accountFor() {
        unaccounted--;
        queues.grantAll();
    }

    private void renew(LeaseOwner owner, long sentNanos) {
        owner.heardNanos = clockNanos.getAsLong();
        var changes = new Changes();
        if (!owner.stored) {
            owner.stored = true;
            changes.put(CoordinationRecords.SESSIONS, owner.id, CoordinationRecords.head(), owner.terms.toByteArray());
        }
        journal.commit(changes, () -> owner.tell(LeaseReply.newBuilder().setRenewed(sentNanos)));
    }

    /** The node's waiters come back with their tickets. Its holders stay until their time is up. */
    public void disconnected(ConnectedNode node) {
        for (LeaseOwner owner : owners.values()) {
            if (node.equals(owner.node)) {
                owner.node = null;
                dropWaiters(owner);
            }
        }
    }

    private void dropWaiters(LeaseOwner owner) {
        owner.claims.values().stream().filter(it -> it.token == 0).toList().forEach(queues::remove);
    }

    public void expire() {
        long now = clockNanos.getAsLong();
        queues.expireProbes(now);
        for (LeaseOwner owner : List.copyOf(owners.values())) {
            if (now - owner.heardNanos <= TimeUnit.MILLISECONDS.toNanos(owner.terms.getMillis())) {
                continue;
            }
            List<String> held =
                    holders(owner).stream().map(it -> it.request.getName()).toList();
            if (!held.isEmpty()) {
                LOG.log(
                        Level.WARNING,
                        () -> "the node " + owner.name + " has not renewed its leases for " + owner.terms.getMillis()
                                + " ms, and loses " + CoordinationNames.label(kind, held.get(0))
                                + (held.size() > 1 ? " and " + (held.size() - 1) + " more" : ""));
            }
            if (owner.stored || !held.isEmpty()) {
                end(owner, () -> {});
            }
            if (owner.node == null) {
                owners.remove(owner.id);
            }
        }
    }

    private static List<QueuedClaim> holders(LeaseOwner owner) {
        return owner.claims.values().stream().filter(it -> it.token > 0).toList();
    }

    /** The leases are free only after the commit. A deposed leader hears nothing from a node that has gone to the next one. */
    private void end(LeaseOwner owner, Runnable ended) {
        List<QueuedClaim> held = holders(owner);
        held.forEach(QueuedClaim::revoke);
        boolean wasAwaited = owner.awaited;
        owner.awaited = false;
        owner.stored = false;
        journal.commit(new Changes().remove(CoordinationRecords.SESSIONS, owner.id, owner.id), () -> {
            held.forEach(queues::remove);
            if (wasAwaited) {
                accountFor();
            }
            ended.run();
        });
    }
}
