package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.protocol.delivery.OutboundStream;
import io.trunkline.mux.internal.protocol.delivery.StreamReceivers;
import io.trunkline.mux.internal.protocol.delivery.StreamSenders;
import io.trunkline.mux.internal.protocol.endpoint.FinalState;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.ServiceHost;
import io.trunkline.mux.internal.protocol.membership.ServiceViews;
import io.trunkline.mux.internal.protocol.membership.ViewMerge;
import io.trunkline.mux.internal.protocol.quiesce.Quiescer;
import io.trunkline.mux.internal.protocol.quiesce.ServiceQuiescence;
import io.trunkline.mux.internal.protocol.state.ServiceReplica;
import io.trunkline.mux.internal.protocol.transfer.SnapshotProvider;
import io.trunkline.mux.internal.protocol.transfer.StateJoiner;
import io.trunkline.mux.internal.protocol.transfer.TransferScheduler;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.QuiesceLevel;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.List;
import java.util.Set;
import org.jgroups.Address;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** One connection of a service on this member. */
final class HostedService implements Quiescer.Participant {
    private static final long NOT_LEAVING = -1;

    final StreamId own;
    final ServiceEndpoint endpoint;
    final HostedServiceState state;
    final ServiceReplica replica;
    final StreamSenders senders;
    final StreamReceivers receivers;
    final SnapshotProvider snapshotProvider;
    final ServiceQuiescence quiescence;
    final StateJoiner joiner;
    private final MemberContext local;
    private final HostDirectory directory;
    private final ServiceViews views;
    private final TransferScheduler transferScheduler;
    private final long openedInTick;
    private long leavingSinceTick = NOT_LEAVING;
    private boolean connected;
    private boolean hasReadyHost;
    private boolean congested;

    HostedService(
            String id,
            ServiceEndpoint endpoint,
            MemberContext local,
            HostDirectory directory,
            TransferScheduler transferScheduler) {
        this.transferScheduler = transferScheduler;
        this.endpoint = endpoint;
        this.local = local;
        this.directory = directory;
        own = new StreamId(local.self, id, directory.nextVersion(), StreamId.MULTICAST);
        openedInTick = local.ticks;
        views = new ServiceViews(own, local, endpoint);
        quiescence = new ServiceQuiescence(endpoint);
        snapshotProvider = new SnapshotProvider(local, directory, endpoint);
        receivers = new StreamReceivers(own, local, directory, new DeliverySink());
        state = new HostedServiceState(
                own, local, directory, endpoint, receivers, quiescence, transferScheduler, this::isConnected);
        replica = state.replica;
        senders = new StreamSenders(own, local, directory, endpoint, state);
        joiner = state.joiner;
    }

    private final class DeliverySink implements StreamReceivers.Sink {
        /** A host's messages wait for the view that has it. */
        @Override
        public boolean flowing(StreamId stream) {
            return !quiescence.blocked() && views.contains(stream);
        }

        @Override
        public boolean blocked() {
            return quiescence.blocked();
        }

        @Override
        public boolean congested() {
            return congested;
        }

        @Override
        public void accept(BatchDelivery delivery) {
            replica.accept(delivery);
        }

        @Override
        public void hostIsOutrun() {
            state.hostIsOutrun();
        }

        @Override
        public void missed(String text) {
            state.missed(text);
        }
    }

    String id() {
        return own.service();
    }

    List<Address> hostsThatTrackState() {
        return directory.hosts(id()).stream()
                .filter(host -> host.hosting().tracked())
                .map(ServiceHost::member)
                .toList();
    }

    boolean isConnected() {
        return connected;
    }

    /** Whether it waits for something that only {@link #review} would notice. A ready host's state is the flush's job. */
    boolean unsettled() {
        return !connected
                || isLeaving()
                || (!replica.isReady() && !hasReadyHost)
                || !views.isCurrent()
                || views.numbering.waiting()
                || receivers.lingering()
                || snapshotProvider.waiting()
                || senders.multicast.keepsPlaces();
    }

    void viewChanged(Set<Address> stayed, @Nullable ViewMerge merge) {
        state.follow(directory.hosts(id()));
        senders.viewChanged(stayed, merge != null);
        views.numbering.retain(stayed);
        if (merge != null) {
            state.merged(merge, receivers.breakOff(stayed));
            views.merged(merge);
        }
    }

    /** Derives all that follows from the host directory and the streams. */
    void review() {
        List<ServiceHost> hosts = directory.hosts(id());
        state.follow(hosts);
        senders.follow(hosts);
        receivers.follow(hosts);
        if (!receivers.closing() && (!views.awaitsEveryone() || heardFromAll(MuxLimits.SILENT_TICKS))) {
            publishView(hosts, false);
        }
        boolean overdue = local.ticks > openedInTick + MuxLimits.CONNECT_TICKS;
        if (!connected && (overdue || (views.isCurrent() && heardFromAll(MuxLimits.CONNECT_TICKS)))) {
            if (views.awaitsEveryone()) {
                publishView(hosts, true);
            }
            connected = true;
            state.lineages.connected();
            endpoint.connected();
        }
        hasReadyHost = state.lineages.follow(hosts);
        state.review(senders.multicast::settledWith, snapshotProvider.active());
        if (!replica.isReady()
                && connected
                && !isLeaving()
                && !state.isDeparting()
                && !state.isRestoring()
                && !transferScheduler.hasSnapshotFor(joiner)
                && receivers.isSteady()) {
            goOnIfNothingToFetch(hosts);
        }
        snapshotProvider.review(receivers, replica, state.isRetired());
    }

    private void goOnIfNothingToFetch(List<ServiceHost> hosts) {
        if (!hasReadyHost) {
            if (heardFromAll(Integer.MAX_VALUE)) {
                state.lineages.beginIfFirst(hosts);
            }
        } else if (replica.hasState()
                && state.reconciler.knowsReadyHosts()
                && transferScheduler.providers(joiner).isEmpty()) {
            state.lineages.resumeBeside(hosts);
        }
    }

    /** Only hosts that have admitted this one are in its view, so it misses nothing from any of them. */
    private void publishView(List<ServiceHost> hosts, boolean atOnce) {
        List<ServiceHost> admitting =
                hosts.stream().filter(it -> receivers.admittedBy(it.member())).toList();
        if (views.publish(admitting, atOnce)) {
            receivers.flowAll();
        }
    }

    /** Whether each member knows of this service and has exchanged admissions with it, or has been silent that long. */
    private boolean heardFromAll(int orSilentTicks) {
        for (Address member : local.view) {
            boolean heard = directory.inStep(member, own.incarnation())
                    && receivers.admittedBy(member)
                    && senders.multicast.settledWith(member);
            if (!heard && !directory.silentFor(member, orSilentTicks)) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether the service needs a review. */
    boolean receive(Address member, MuxFrame.OnStream frame) {
        if (frame instanceof MuxFrame.Data data) {
            receivers.receive(data);
            return snapshotProvider.waiting()
                    || (replica.spool.exceeds(local.limits.spoolBytes()) && state.reviewSpool());
        } else if (frame instanceof MuxFrame.Ack ack) {
            OutboundStream stream = senders.find(member, ack.stream());
            boolean confirmed = stream != null && stream.receive(member, ack);
            reviewCongestion();
            return confirmed || isLeaving();
        } else if (frame instanceof MuxFrame.Status status) {
            return receivers.receive(status);
        } else if (frame instanceof MuxFrame.Resend resend) {
            OutboundStream stream = senders.find(member, resend.stream());
            if (stream != null) {
                stream.resend(member, resend);
            }
            return false;
        } else if (frame instanceof MuxFrame.ViewReport report) {
            views.numbering.receive(member, report);
        } else if (frame instanceof MuxFrame.End end) {
            receivers.receive(end);
        } else if (frame instanceof MuxFrame.TailQuery query) {
            receivers.receive(member, query);
        } else {
            receivers.receiveAboutTail(member, frame);
        }
        return true;
    }

    void send(@Nullable Address destination, boolean outOfBand, int messages, ByteArray payload) {
        senders.send(destination, outOfBand, messages, payload);
        reviewCongestion();
    }

    /** Callbacks cannot wait for credit, so while they are overdrawn we slow the senders that cause them. So does a spool that overflows. */
    private void reviewCongestion() {
        boolean overdrawn = !senders.all(stream -> !stream.overdrawn()) || state.overflows();
        if (overdrawn != congested) {
            congested = overdrawn;
            receivers.acknowledgeAll();
        }
    }

    /** Returns whether the service needs a review. */
    boolean tick() {
        senders.forEach(OutboundStream::tick);
        reviewCongestion();
        receivers.tick();
        snapshotProvider.tick();
        views.numbering.tick();
        return state.tick(senders.multicast::settledWith);
    }

    @Override
    public void quiesce(QuiesceLevel level) {
        // A service that waits for state has held messages to deliver before it can block.
        quiescence.aimFor(level == QuiesceLevel.BLOCKED && !replica.isReady() ? QuiesceLevel.DRAINED : level);
        receivers.flowAll();
    }

    @Override
    public QuiesceLevel quietReached() {
        return quiescence.reached(
                replica.isReady() && !receivers.closing() && senders.all(OutboundStream::allConsumed));
    }

    void beginLeaving() {
        if (!isLeaving()) {
            leavingSinceTick = local.ticks;
            state.beginLeaving(senders.multicast);
            senders.forEach(OutboundStream::sendStatus);
        }
    }

    boolean isLeaving() {
        return leavingSinceTick != NOT_LEAVING;
    }

    boolean mayLeave() {
        return isLeaving()
                && state.mayLeave(snapshotProvider.active())
                && (senders.all(OutboundStream::receivedByAllThatAnswer)
                        || local.ticks > leavingSinceTick + MuxLimits.LEAVE_TICKS);
    }

    /** If everyone has everything, the survivors need no agreement on the tail. */
    void leave() {
        if (senders.multicast.allReceived()) {
            local.sendToOthers(new MuxFrame.End(own, senders.multicast.last()));
        }
        senders.forEach(OutboundStream::close);
        local.closedViewNumber = Math.max(local.closedViewNumber, views.numbering.lastNumber());
        FinalState last = state.leave();
        directory.withdraw(id());
        endpoint.left(last);
    }
}
