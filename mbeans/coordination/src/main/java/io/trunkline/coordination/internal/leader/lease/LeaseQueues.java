package io.trunkline.coordination.internal.leader.lease;

import io.trunkline.coordination.internal.format.CoordinationNames;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseSummary;
import io.trunkline.coordination.internal.wire.CoordinationProto.Nothing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The holder and the waiters of each lease of one kind. A lease that has neither is not kept. */
public final class LeaseQueues {
    private static final long PROBE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private record HolderProbe(QueuedClaim waiter, long sentNanos) {}

    private static final class WaitQueue {
        final List<QueuedClaim> waiters = new ArrayList<>();

        @Nullable
        QueuedClaim holder;
    }

    private final LeaseKind kind;
    private final TokenSequence tokens;
    private final LongSupplier clockNanos;
    private final BooleanSupplier complete;
    private final SortedMap<String, WaitQueue> queues = new TreeMap<>();
    private final Map<Long, HolderProbe> probes = new HashMap<>();
    private long lastProbe;

    /** Nothing is granted until the queues are {@code complete}, which means that they have every holder. */
    LeaseQueues(LeaseKind kind, TokenSequence tokens, LongSupplier clockNanos, BooleanSupplier complete) {
        this.kind = kind;
        this.tokens = tokens;
        this.clockNanos = clockNanos;
        this.complete = complete;
    }

    private WaitQueue enter(QueuedClaim claim) {
        claim.owner.claims.put(claim.request.getId(), claim);
        return queues.computeIfAbsent(claim.request.getName(), unused -> new WaitQueue());
    }

    void add(QueuedClaim claim) {
        WaitQueue queue = enter(claim);
        if (claim.ticket == 0) {
            claim.ticket = Long.MAX_VALUE;
        }
        int place = queue.waiters.size();
        while (place > 0 && queue.waiters.get(place - 1).ticket > claim.ticket) {
            place--;
        }
        queue.waiters.add(place, claim);
        grant(claim.request.getName(), queue);
    }

    /** Takes over a lease that an earlier leader granted. Of two such claims, the one with the lower token has run out. */
    void adopt(QueuedClaim claim) {
        WaitQueue queue = enter(claim);
        claim.token = claim.request.getToken();
        QueuedClaim rival = queue.holder;
        if (rival != null && rival.token > claim.token) {
            claim.revoke();
            return;
        }
        queue.holder = claim;
        if (rival != null) {
            rival.revoke();
        }
    }

    void remove(QueuedClaim claim) {
        claim.disown();
        WaitQueue queue = queues.get(claim.request.getName());
        if (queue != null) {
            if (claim.equals(queue.holder)) {
                queue.holder = null;
            } else {
                queue.waiters.remove(claim);
            }
            grant(claim.request.getName(), queue);
        }
    }

    void grantAll() {
        new TreeMap<>(queues).forEach(this::grant);
    }

    private void grant(String name, WaitQueue queue) {
        if (queue.holder == null && !queue.waiters.isEmpty() && complete.getAsBoolean()) {
            tokens.next().ifPresent(token -> {
                QueuedClaim next = queue.waiters.remove(0);
                queue.holder = next;
                next.token = token;
                confirm(next);
            });
        }
        for (QueuedClaim waiter : queue.waiters) {
            if (waiter.request.getOnlyIfFree() && queue.holder != null) {
                probe(queue.holder.owner, waiter);
            } else if (waiter.ticket == Long.MAX_VALUE && queue.holder != null) {
                tokens.next().ifPresent(ticket -> {
                    waiter.ticket = ticket;
                    waiter.tell(it -> it.setQueued(ticket));
                });
            }
        }
        if (queue.holder == null && queue.waiters.isEmpty()) {
            queues.remove(name);
        }
    }

    /** A node does not wait when it releases, so a claim is denied only once all that the holder has sent so far is here. */
    private void probe(LeaseOwner holder, QueuedClaim waiter) {
        if (!waiter.probing) {
            waiter.probing = true;
            probes.put(++lastProbe, new HolderProbe(waiter, clockNanos.getAsLong()));
            holder.tell(LeaseReply.newBuilder().setProbe(lastProbe));
        }
    }

    void probed(long number) {
        HolderProbe probe = probes.remove(number);
        if (probe != null && probe.waiter().token == 0 && probe.waiter().isOwned()) {
            remove(probe.waiter());
            probe.waiter().tell(it -> it.setDenied(Nothing.getDefaultInstance()));
        }
    }

    /** A holder that is out of reach counts as holding. */
    void expireProbes(long nowNanos) {
        new TreeMap<>(probes).forEach((number, probe) -> {
            if (nowNanos - probe.sentNanos() > PROBE_NANOS) {
                probed(number);
            }
        });
    }

    /** Tells a holder of its grant. A node that has only waited has not been renewing, so its time begins now. */
    void confirm(QueuedClaim holder) {
        holder.owner.heardNanos = clockNanos.getAsLong();
        holder.tell(it -> it.setGranted(holder.token));
    }

    /** Puts the node first in line, and asks the holder to step down. Returns the lease with the owner that it is to get. */
    public LeaseSummary move(String name, String node) {
        WaitQueue queue = queues.get(name);
        if (queue == null) {
            throw new IllegalArgumentException("no node runs the " + CoordinationNames.label(kind, name)
                    + "; these are running: " + String.join(", ", queues.keySet()));
        }
        QueuedClaim holder = queue.holder;
        String owner = holder == null ? "" : holder.owner.name;
        if (!node.isEmpty() && node.equals(owner)) {
            return summary(name);
        }
        QueuedClaim next = queue.waiters.stream()
                .filter(it -> node.isEmpty() ? !it.owner.name.equals(owner) : it.owner.name.equals(node))
                .findFirst()
                .orElseThrow(() ->
                        new IllegalArgumentException((node.isEmpty() ? "no other node" : "no node named '" + node + "'")
                                + " waits for the " + CoordinationNames.label(kind, name)
                                + "; deploy it there first"
                                + (summary(name).getWaitersCount() == 0
                                        ? ""
                                        : ". These wait: "
                                                + String.join(
                                                        ", ", summary(name).getWaitersList()))));
        next.ticket = queue.waiters.get(0).ticket;
        queue.waiters.remove(next);
        queue.waiters.add(0, next);
        if (holder != null) {
            holder.stepDown();
        }
        return summary(name).toBuilder().setOwner(next.owner.name).build();
    }

    public LeaseSummary summary(String name) {
        LeaseSummary.Builder summary = LeaseSummary.newBuilder().setKind(kind).setName(name);
        WaitQueue queue = queues.getOrDefault(name, new WaitQueue());
        if (queue.holder != null) {
            summary.setOwner(queue.holder.owner.name).setToken(queue.holder.token);
        }
        queue.waiters.forEach(it -> summary.addWaiters(it.owner.name));
        return summary.build();
    }

    public List<LeaseSummary> summaries(int most) {
        return queues.keySet().stream().limit(most).map(this::summary).toList();
    }
}
