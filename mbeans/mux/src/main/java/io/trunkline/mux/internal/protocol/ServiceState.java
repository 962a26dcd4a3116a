package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Absence;
import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Hosting;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Runs the parts that look after one service's state, in the order that they depend on each other. */
final class ServiceState implements Outbound.Absentees {
    final Replica replica;
    final Lineages lineages;
    final Reconciler reconciler;

    private final StreamId own;
    private final Local local;
    private final Roster roster;
    private final Endpoint endpoint;
    private final Receivers receivers;
    private final Comparisons comparisons;
    private final SpoolBound bound;
    private final Departure departure;

    private List<String> toldMissing = List.of();
    private boolean restoring;
    private boolean retiring;
    private boolean suspended;

    ServiceState(
            StreamId own, Local local, Roster roster, Endpoint endpoint, Receivers receivers, Stillness stillness) {
        this.own = own;
        this.local = local;
        this.roster = roster;
        this.endpoint = endpoint;
        this.receivers = receivers;
        replica = new Replica(
                local,
                endpoint,
                new Spool(own, endpoint.state(), receivers::forEachUnstable),
                stillness,
                this::publish);
        lineages = new Lineages(own.service(), local, roster, replica, endpoint);
        comparisons = new Comparisons(own.service(), local, roster, replica);
        reconciler = new Reconciler(local, replica, lineages, receivers, comparisons, endpoint);
        bound = new SpoolBound(own.service(), local, roster, replica, endpoint);
        departure = new Departure(own, local, roster, replica, comparisons, reconciler);
    }

    private void publish() {
        roster.host(new Hosting(
                own.service(),
                own.incarnation(),
                replica.isReady(),
                replica.isTracked(),
                replica.claim(),
                endpoint.generatedAddress()));
    }

    /** Nothing is fetched or begun until {@link #restore}. */
    void expectRestore() {
        restoring = true;
    }

    void restore(@Nullable Saved saved) {
        restoring = false;
        if (saved != null) {
            replica.restore(saved);
            replica.track();
            if (saved.handover() != null) {
                lineages.handedOver(saved.handover().claim());
            }
        }
    }

    boolean isRestoring() {
        return restoring;
    }

    // Hosts

    /** Must come before the streams follow, since those forget what a missing host may lack. */
    void follow(List<Host> hosts) {
        List<Comparisons.Other> before = comparisons.departed();
        List<Address> common = Stream.concat(hosts.stream(), before.stream().map(it -> it.host))
                .map(Host::member)
                .toList();
        for (Comparisons.Other other : before) {
            boolean planned = roster.isCurrent(other.host.member());
            Absence absence = replica.missing.describe(other.host.stream(), common);
            if (planned && other.agreed) {
                replica.missing.learn(absence.asGone());
            } else if (replica.isTracked() && !reconciler.mergesItself()) {
                replica.missing.lose(absence, !planned);
            }
        }
        comparisons.follow(hosts);
        if (any()) {
            replica.spool.start();
        }
        if (!replica.missing.names().equals(toldMissing)) {
            toldMissing = replica.missing.names();
            endpoint.state().missingHosts(toldMissing);
        }
    }

    @Override
    public boolean any() {
        return !replica.missing.isEmpty() && replica.isTracked();
    }

    @Override
    public void evicted(Address member) {
        Hosting hosting = roster.hosting(member, own.service());
        if (hosting != null && hosting.tracked() && replica.isTracked() && !reconciler.mergesItself()) {
            List<Address> hosts =
                    roster.hosts(own.service()).stream().map(Host::member).toList();
            replica.missing.lose(replica.missing.describe(StreamId.multicast(member, hosting), hosts), true);
            replica.spool.start();
            comparisons.reset();
        }
    }

    void hostIsOutrun() {
        if (replica.isTracked()) {
            replica.spool.start();
        }
    }

    /** A host that tracks state gets the batches from the others. */
    void missed(String text) {
        if (!replica.isTracked() && replica.isReady()) {
            endpoint.alarm(text);
            lineages.demote();
        }
    }

    void merged(Merge merge, long brokenStreams) {
        lineages.merged(merge, brokenStreams);
        reconciler.merged();
    }

    void receive(Address member, Frame frame) {
        if (frame instanceof Frame.Compare question) {
            comparisons.receive(member, question);
        } else if (frame instanceof Frame.Summary summary) {
            comparisons.receive(member, summary);
        }
    }

    /** @param admitted whether a member has confirmed where this host's own stream goes on for it */
    void review(Reconciler.Fetcher fetcher, Predicate<Address> admitted, boolean providing) {
        replica.replayIfDue();
        if (!replica.isTracked()) {
            replica.forgetStreams(stream -> replica.isReady() && !receivers.knows(stream));
        }
        if (replica.isReady()) {
            lineages.settled();
        }
        if (receivers.isSteady() && !restoring) {
            reconciler.compare();
            follow(roster.hosts(own.service()));
            if (!isDeparting()) {
                reconciler.advance(fetcher);
            }
            ask(admitted, false);
            comparisons.answer(question -> summary(question, fetcher.isFetching()));
        }
        if (retiring && departure.isDecided(receivers.isSteady(), providing)) {
            retiring = false;
            endpoint.state().retired(departure.retire());
        }
    }

    private void ask(Predicate<Address> admitted, boolean again) {
        if (replica.hasState() || isDeparting()) {
            comparisons.ask(other -> (!other.agreed || isDeparting()) && admitted.test(other.host.member()), again);
        }
    }

    private Frame.Summary summary(Frame.Compare question, boolean fetching) {
        return new Frame.Summary(
                own.service(),
                question.serial(),
                replica.holdings(replica.spool.spans().list()),
                List.copyOf(replica.coverage(receivers.live()).followed()),
                replica.isReady(),
                fetching,
                !isDeparting());
    }

    /** Returns whether the service needs a review. */
    boolean tick(Reconciler.Fetcher fetcher, Predicate<Address> admitted) {
        if ((local.repeatDue() || isDeparting()) && receivers.isSteady() && !restoring) {
            ask(admitted, true);
        }
        return reviewSpool(fetcher)
                || retiring
                || suspended
                || comparisons.hasNews()
                || replica.isReplayDue()
                || (local.repeatDue() && reconciler.hasGap());
    }

    /** Returns whether the spool was dropped. */
    boolean reviewSpool(Reconciler.Fetcher fetcher) {
        if (!replica.spool.isOn() || isDeparting() || restoring) {
            return false;
        }
        if (!replica.isReady()
                && !replica.hasState()
                && replica.spool.othersBytes() > local.limits.spoolBytes()
                && !lineages.providers().isEmpty()) {
            endpoint.alarm(
                    "over " + local.limits.spoolBytes()
                            + " bytes of messages came before the state; the flush is retried. If this repeats, raise SpoolBytes");
            replica.spool.dropOthers();
            fetcher.startOver();
            return true;
        }
        return bound.review(() -> fetcher.isFetching()
                || !receivers.isSteady()
                || !comparisons.allAgreed()
                || reconciler.hasGap()
                || receivers.live().stream().anyMatch(Inbound::outrunsAHost));
    }

    boolean overflows() {
        return !isDeparting() && bound.overflows();
    }

    // A pause

    void suspend(String reason) {
        suspended = true;
        comparisons.reset();
        endpoint.suspend(reason);
    }

    /** The member's place is confirmed. */
    void reinstateIfUpToDate() {
        if (suspended && replica.isReady() && receivers.isSteady() && reconciler.isUpToDate()) {
            suspended = false;
            endpoint.reinstate();
        }
    }

    // Leaving

    /** Makes sure of the state now, ahead of a leave before which the application may take it apart. */
    void retire(long lastSent) {
        if (replica.isTracked() && !isDeparting()) {
            replica.spool.start();
            departure.begin(lastSent);
            retiring = true;
        } else {
            endpoint.state().retired(false);
        }
    }

    void beginLeaving(Outbound multicast) {
        retiring = false;
        if (replica.isTracked()) {
            replica.close();
            replica.spool.start();
            multicast.forEachUnstable(batch -> replica.spool.add(own, batch));
            departure.begin(multicast.last());
        }
    }

    boolean isDeparting() {
        return departure.hasBegun();
    }

    boolean isRetired() {
        return departure.isRetired();
    }

    boolean mayLeave(boolean providing) {
        return !isDeparting() || departure.isDecided(receivers.isSteady(), providing);
    }

    @Nullable
    FinalState leave() {
        if (!isDeparting()) {
            return null;
        }
        if (departure.takesNothingAway()) {
            local.sendToOthers(departure.farewell());
        }
        return departure.finalState();
    }
}
