package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.delivery.InboundStream;
import io.trunkline.mux.internal.protocol.delivery.OutboundStream;
import io.trunkline.mux.internal.protocol.delivery.StreamReceivers;
import io.trunkline.mux.internal.protocol.endpoint.FinalState;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.ServiceHost;
import io.trunkline.mux.internal.protocol.membership.ViewMerge;
import io.trunkline.mux.internal.protocol.merge.StateComparisons;
import io.trunkline.mux.internal.protocol.merge.StateLineages;
import io.trunkline.mux.internal.protocol.merge.StateReconciler;
import io.trunkline.mux.internal.protocol.quiesce.ServiceQuiescence;
import io.trunkline.mux.internal.protocol.state.ServiceReplica;
import io.trunkline.mux.internal.protocol.state.SpoolBound;
import io.trunkline.mux.internal.protocol.state.SpoolIndex;
import io.trunkline.mux.internal.protocol.transfer.StateJoiner;
import io.trunkline.mux.internal.protocol.transfer.TransferScheduler;
import io.trunkline.mux.internal.wire.HostAbsence;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.ServiceHosting;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Runs the parts that look after one service's state, in the order that they depend on each other. */
final class HostedServiceState implements OutboundStream.Absentees {
    final ServiceReplica replica;
    final StateLineages lineages;
    final StateReconciler reconciler;
    final StateComparisons comparisons;
    final StateJoiner joiner;

    private final StreamId own;
    private final MemberContext local;
    private final HostDirectory directory;
    private final ServiceEndpoint endpoint;
    private final StreamReceivers receivers;
    private final TransferScheduler transferScheduler;
    private final SpoolBound bound;
    private final PlannedDeparture departure;

    private List<String> toldMissing = List.of();
    private boolean restoring;
    private boolean retiring;
    private boolean suspended;

    HostedServiceState(
            StreamId own,
            MemberContext local,
            HostDirectory directory,
            ServiceEndpoint endpoint,
            StreamReceivers receivers,
            ServiceQuiescence quiescence,
            TransferScheduler transferScheduler,
            BooleanSupplier connected) {
        this.own = own;
        this.local = local;
        this.directory = directory;
        this.endpoint = endpoint;
        this.receivers = receivers;
        this.transferScheduler = transferScheduler;
        replica = new ServiceReplica(
                local,
                endpoint,
                new SpoolIndex(own, endpoint.state(), receivers::forEachUnstable),
                quiescence,
                this::publish);
        lineages = new StateLineages(own.service(), local, directory, replica, endpoint);
        comparisons = new StateComparisons(own.service(), local, directory, replica);
        reconciler = new StateReconciler(local, replica, lineages, receivers, comparisons, endpoint);
        bound = new SpoolBound(own.service(), local, directory, replica, endpoint);
        departure = new PlannedDeparture(own, local, directory, replica, comparisons, reconciler);
        joiner = new StateJoiner(
                own.service(),
                endpoint.state(),
                replica,
                receivers,
                lineages,
                reconciler,
                connected,
                this::isRestoring,
                this::isDeparting);
    }

    private void publish() {
        directory.host(new ServiceHosting(
                own.service(),
                own.incarnation(),
                replica.isReady(),
                replica.isTracked(),
                replica.claim(),
                endpoint.generatedAddress()));
    }

    /** Takes the state out of use. Nothing is fetched or begun until {@link #restore}. */
    void beginRestore() {
        restoring = true;
        transferScheduler.refetch(joiner);
    }

    void restore(@Nullable SavedHoldings saved) {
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
    void follow(List<ServiceHost> hosts) {
        List<StateComparisons.Other> before = comparisons.departed();
        List<Address> common = Stream.concat(hosts.stream(), before.stream().map(it -> it.host))
                .map(ServiceHost::member)
                .toList();
        for (StateComparisons.Other other : before) {
            boolean planned = directory.isCurrent(other.host.member());
            HostAbsence absence = replica.missing.describe(other.host.stream(), common);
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
        ServiceHosting hosting = directory.hosting(member, own.service());
        if (hosting != null && hosting.tracked() && replica.isTracked() && !reconciler.mergesItself()) {
            List<Address> hosts = directory.hostAddresses(own.service());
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

    void merged(ViewMerge merge, long brokenStreams) {
        lineages.merged(merge, brokenStreams);
        reconciler.merged();
    }

    /** @param admitted whether a member has confirmed where this host's own stream goes on for it */
    void review(Predicate<Address> admitted, boolean providing) {
        replica.replayIfDue();
        if (!replica.isTracked()) {
            replica.forgetStreams(stream -> replica.isReady() && !receivers.knows(stream));
        }
        if (replica.isReady()) {
            lineages.settled();
        }
        if (receivers.isSteady() && !restoring) {
            reconciler.compare();
            follow(directory.hosts(own.service()));
            if (!isDeparting()) {
                reconciler.advance(
                        transferScheduler.isFetching(joiner),
                        () -> transferScheduler.refetch(joiner),
                        provider -> transferScheduler.fetchUpdates(joiner, provider));
            }
            ask(admitted, false);
            comparisons.answer(this::summary);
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

    private MuxFrame.Summary summary(MuxFrame.Compare question) {
        return new MuxFrame.Summary(
                own.service(),
                question.serial(),
                replica.holdings(replica.spool.spans().list()),
                List.copyOf(replica.coverage(receivers.live()).followed()),
                replica.isReady(),
                transferScheduler.isFetching(joiner),
                !isDeparting());
    }

    /** Returns whether the service needs a review. */
    boolean tick(Predicate<Address> admitted) {
        if ((local.repeatDue() || isDeparting()) && receivers.isSteady() && !restoring) {
            ask(admitted, true);
        }
        return reviewSpool()
                || retiring
                || suspended
                || comparisons.hasNews()
                || replica.isReplayDue()
                || (local.repeatDue() && reconciler.hasGap());
    }

    /** Returns whether the spool was dropped. */
    boolean reviewSpool() {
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
            // The batches that were spooled for the snapshot that is being fetched are gone.
            transferScheduler.restart(joiner);
            return true;
        }
        return bound.review(() -> transferScheduler.isFetching(joiner)
                || !receivers.isSteady()
                || !comparisons.allAgreed()
                || reconciler.hasGap()
                || receivers.live().stream().anyMatch(InboundStream::outrunsAHost));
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

    void beginLeaving(OutboundStream multicast) {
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
