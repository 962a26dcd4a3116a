package io.trunkline.mux.internal.protocol.transfer;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.delivery.StreamReceivers;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.endpoint.SnapshotRecipient;
import io.trunkline.mux.internal.protocol.endpoint.StateChange;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.state.BatchSpans;
import io.trunkline.mux.internal.protocol.state.ServiceReplica;
import io.trunkline.mux.internal.protocol.state.UpdateCoverage;
import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.MuxFrame;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** The snapshots that one service owes to joiners. */
public final class SnapshotProvider {
    private static final int ABANDONED_TICKS = 60_000 / MuxLimits.TICK_MILLIS;

    private static final class Provision {
        final SnapshotRecipient recipient;
        MuxFrame.Fetch fetch;
        long heardInTick;
        boolean over;

        /** Set when the snapshot is ordered; its size is known only later. */
        MuxFrame.@Nullable Offer ordered;

        @Nullable
        MuxFrame outcome;

        Provision(Address joiner, MuxFrame.Fetch fetch) {
            recipient = new SnapshotRecipient(joiner, fetch.transfer());
            this.fetch = fetch;
        }
    }

    private final MemberContext local;
    private final HostDirectory directory;
    private final ServiceEndpoint endpoint;
    private final Map<Address, Provision> byJoiner = new HashMap<>();

    public SnapshotProvider(MemberContext local, HostDirectory directory, ServiceEndpoint endpoint) {
        this.directory = directory;
        this.local = local;
        this.endpoint = endpoint;
    }

    public void receive(Address joiner, MuxFrame.Fetch fetch) {
        Provision provision = byJoiner.get(joiner);
        if (provision == null || provision.recipient.transfer() < fetch.transfer()) {
            end(provision);
            provision = new Provision(joiner, fetch);
            byJoiner.put(joiner, provision);
        }
        if (provision.recipient.transfer() != fetch.transfer()) {
            return;
        }
        provision.fetch = fetch;
        provision.heardInTick = local.ticks;
        if (provision.over) {
            local.send(joiner, new MuxFrame.Refusal(fetch.transfer(), null));
        } else if (provision.outcome != null) {
            local.send(joiner, provision.outcome);
        } else {
            local.send(joiner, new MuxFrame.Preparing(fetch.transfer(), endpoint.progress()));
        }
    }

    /** Returns the offer of state that the joiner has finished with, if there was one. */
    public Optional<MuxFrame.Offer> receive(Address joiner, MuxFrame.Finished finished) {
        Provision provision = find(new SnapshotRecipient(joiner, finished.transfer()));
        end(provision);
        if (provision == null || !(provision.outcome instanceof MuxFrame.Offer offer)) {
            return Optional.empty();
        }
        if (!provision.fetch.state() && !offer.holdings().spooled().isEmpty()) {
            String text =
                    offer.spoolBytes() + " bytes of updates that " + joiner + " lacked were offered to it for replay";
            endpoint.state().report(StateChange.REPLAYED, text);
        }
        return provision.fetch.state() ? Optional.of(offer) : Optional.empty();
    }

    public boolean waiting() {
        return !byJoiner.isEmpty() && byJoiner.values().stream().anyMatch(it -> !it.over && it.ordered == null);
    }

    /** Whether another host is fetching from this one. */
    public boolean active() {
        return byJoiner.values().stream().anyMatch(it -> !it.over);
    }

    /** The snapshot queues behind the batches handed over so far, so what it holds is known before it is taken. */
    public void review(StreamReceivers receivers, ServiceReplica replica, boolean retired) {
        for (Provision provision : byJoiner.values()) {
            MuxFrame.Fetch fetch = provision.fetch;
            if (provision.over || provision.ordered != null) {
                continue;
            }
            if (fetch.state() && (!replica.isReady() || replica.claim() == null || retired)) {
                end(provision);
            } else if (!fetch.state() || hasReached(fetch, receivers, replica)) {
                List<BatchSpan> batches = replica.spool.spans().without(BatchSpans.of(fetch.has()));
                if (fetch.state()) {
                    replica.noteProvided();
                }
                provision.ordered = new MuxFrame.Offer(fetch.transfer(), 0, 0, replica.holdings(batches));
                endpoint.state().snapshot(provision.recipient, batches, fetch.state());
            }
        }
    }

    /** A stream with a gap is not waited for, since it may be the joiner that has what is lacking. */
    private boolean hasReached(MuxFrame.Fetch fetch, StreamReceivers receivers, ServiceReplica replica) {
        if (!local.inView(fetch.view()) || !receivers.isSteady() || receivers.lingering()) {
            return false;
        }
        UpdateCoverage own = replica.coverage(receivers.live());
        return fetch.needed().stream()
                .allMatch(need -> own.followed().contains(need.stream())
                        ? own.reach(need.stream()) >= need.number()
                        : directory.isLive(need.stream()) || directory.isOver(need.stream()));
    }

    public void taken(SnapshotRecipient recipient, long bytes, long spoolBytes) {
        Provision provision = find(recipient);
        if (provision != null) {
            MuxFrame.Offer order = requireNonNull(provision.ordered);
            answer(provision, new MuxFrame.Offer(order.transfer(), bytes, spoolBytes, order.holdings()));
        }
    }

    public void failed(SnapshotRecipient recipient, String problem) {
        Provision provision = find(recipient);
        if (provision != null) {
            answer(provision, new MuxFrame.Refusal(recipient.transfer(), problem));
        }
    }

    private void answer(Provision provision, MuxFrame outcome) {
        provision.outcome = outcome;
        local.send(provision.recipient.joiner(), outcome);
    }

    private @Nullable Provision find(SnapshotRecipient recipient) {
        Provision provision = byJoiner.get(recipient.joiner());
        return provision != null && !provision.over && provision.recipient.equals(recipient) ? provision : null;
    }

    public void tick() {
        byJoiner.values().removeIf(provision -> {
            boolean gone = !local.view.containsMember(provision.recipient.joiner())
                    || local.ticks > provision.heardInTick + ABANDONED_TICKS;
            if (gone) {
                end(provision);
            }
            return gone;
        });
    }

    /** An ended provision is remembered, so that a late repeat of its request takes no second snapshot. */
    private void end(@Nullable Provision provision) {
        if (provision != null && !provision.over) {
            provision.over = true;
            if (provision.ordered != null) {
                endpoint.state().discardSnapshot(provision.recipient);
            }
        }
    }
}
