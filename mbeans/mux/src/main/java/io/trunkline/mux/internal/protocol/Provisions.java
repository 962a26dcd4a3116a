package io.trunkline.mux.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Span;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** The snapshots that one service owes to joiners. */
final class Provisions {
    private static final int ABANDONED_TICKS = 60_000 / Limits.TICK_MILLIS;

    private static final class Provision {
        final Recipient recipient;
        Frame.Fetch fetch;
        long heardInTick;
        boolean over;

        /** Set when the snapshot is ordered; its size is known only later. */
        Frame.@Nullable Offer ordered;

        @Nullable
        Frame outcome;

        Provision(Address joiner, Frame.Fetch fetch) {
            recipient = new Recipient(joiner, fetch.transfer());
            this.fetch = fetch;
        }
    }

    private final Local local;
    private final Roster roster;
    private final Endpoint endpoint;
    private final Map<Address, Provision> byJoiner = new HashMap<>();

    Provisions(Local local, Roster roster, Endpoint endpoint) {
        this.roster = roster;
        this.local = local;
        this.endpoint = endpoint;
    }

    void receive(Address joiner, Frame.Fetch fetch) {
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
            local.send(joiner, new Frame.Refusal(fetch.transfer(), null));
        } else if (provision.outcome != null) {
            local.send(joiner, provision.outcome);
        } else {
            local.send(joiner, new Frame.Preparing(fetch.transfer(), endpoint.progress()));
        }
    }

    /** Returns the offer of state that the joiner has finished with, if there was one. */
    Optional<Frame.Offer> receive(Address joiner, Frame.Finished finished) {
        Provision provision = find(new Recipient(joiner, finished.transfer()));
        end(provision);
        if (provision != null
                && !provision.fetch.state()
                && provision.outcome instanceof Frame.Offer given
                && !given.holdings().spooled().isEmpty()) {
            endpoint.state()
                    .report(
                            StateChange.REPLAYED,
                            given.spoolBytes() + " bytes of updates that " + joiner
                                    + " lacked were offered to it for replay");
        }
        return provision != null && provision.fetch.state() && provision.outcome instanceof Frame.Offer offer
                ? Optional.of(offer)
                : Optional.empty();
    }

    boolean waiting() {
        return !byJoiner.isEmpty() && byJoiner.values().stream().anyMatch(it -> !it.over && it.ordered == null);
    }

    /** Whether another host is fetching from this one. */
    boolean active() {
        return byJoiner.values().stream().anyMatch(it -> !it.over);
    }

    /** The snapshot queues behind the batches handed over so far, so what it holds is known before it is taken. */
    void review(Receivers receivers, Replica replica, boolean retired) {
        for (Provision provision : byJoiner.values()) {
            Frame.Fetch fetch = provision.fetch;
            if (provision.over || provision.ordered != null) {
                continue;
            }
            if (fetch.state() && (!replica.isReady() || replica.claim() == null || retired)) {
                end(provision);
            } else if (!fetch.state() || hasReached(fetch, receivers, replica)) {
                List<Span> batches = replica.spool.spans().without(Spans.of(fetch.has()));
                if (fetch.state()) {
                    replica.noteProvided();
                }
                provision.ordered = new Frame.Offer(fetch.transfer(), 0, 0, replica.holdings(batches));
                endpoint.state().snapshot(provision.recipient, batches, fetch.state());
            }
        }
    }

    /** A stream with a gap is not waited for, since it may be the joiner that has what is lacking. */
    private boolean hasReached(Frame.Fetch fetch, Receivers receivers, Replica replica) {
        if (!local.inView(fetch.view()) || !receivers.isSteady() || receivers.lingering()) {
            return false;
        }
        Coverage own = replica.coverage(receivers.live());
        return fetch.needed().stream()
                .allMatch(need -> own.followed().contains(need.stream())
                        ? own.reach(need.stream()) >= need.number()
                        : roster.isLive(need.stream()) || roster.isOver(need.stream()));
    }

    void taken(Recipient recipient, long bytes, long spoolBytes) {
        Provision provision = find(recipient);
        if (provision != null) {
            Frame.Offer order = requireNonNull(provision.ordered);
            answer(provision, new Frame.Offer(order.transfer(), bytes, spoolBytes, order.holdings()));
        }
    }

    void failed(Recipient recipient, String problem) {
        Provision provision = find(recipient);
        if (provision != null) {
            answer(provision, new Frame.Refusal(recipient.transfer(), problem));
        }
    }

    private void answer(Provision provision, Frame outcome) {
        provision.outcome = outcome;
        local.send(provision.recipient.joiner(), outcome);
    }

    private @Nullable Provision find(Recipient recipient) {
        Provision provision = byJoiner.get(recipient.joiner());
        return provision != null && !provision.over && provision.recipient.equals(recipient) ? provision : null;
    }

    void tick() {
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
