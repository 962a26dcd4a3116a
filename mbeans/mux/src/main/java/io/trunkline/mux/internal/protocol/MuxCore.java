package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.protocol.context.FrameNetwork;
import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.KnownMember;
import io.trunkline.mux.internal.protocol.membership.MembershipObserver;
import io.trunkline.mux.internal.protocol.membership.MembershipTracker;
import io.trunkline.mux.internal.protocol.membership.PauseRecovery;
import io.trunkline.mux.internal.protocol.membership.ViewMerge;
import io.trunkline.mux.internal.protocol.quiesce.Quiescer;
import io.trunkline.mux.internal.protocol.transfer.TransferScheduler;
import io.trunkline.mux.internal.wire.MemberStatus;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StreamPosition;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jgroups.MergeView;
import org.jgroups.View;
import org.jspecify.annotations.Nullable;

/**
 * One member's multiplexer protocol: views, frames, ticks and the services' requests go in, and effects come out through
 * the {@link FrameNetwork}, the {@link ServiceEndpoint}s and the {@link MembershipObserver}. One caller at a time.
 */
public final class MuxCore {
    private final MemberContext local;
    private final HostDirectory directory;
    private final TransferScheduler transferScheduler;
    private final Quiescer quiescer;
    private final MembershipTracker membership;
    private final SpectatorServices spectatorServices;
    private final PauseRecovery pauseRecovery;
    private final MembershipObserver observer;
    private final Map<String, HostedService> services = new LinkedHashMap<>();
    private final Set<String> toReview = new LinkedHashSet<>();

    // As of each service's last review, so that a frame about one service costs nothing for the others.
    private final Set<String> unsettled = new LinkedHashSet<>();
    private final Set<String> unready = new HashSet<>();

    private boolean memberToReview;
    private boolean moreServicesExpected = true;
    private boolean leaving;
    private boolean farewellHeard;

    /** Nothing is sent before the first {@link #viewChanged}. */
    public MuxCore(
            Address self,
            boolean spectator,
            MuxLimits limits,
            FrameNetwork network,
            MembershipObserver observer,
            long nowMillis) {
        this.observer = observer;
        local = new MemberContext(self, limits, network, nowMillis);
        directory = new HostDirectory(local, spectator, toReview::add);
        transferScheduler = new TransferScheduler(local, directory);
        quiescer = new Quiescer(local, services.values());
        membership = new MembershipTracker(observer);
        spectatorServices = new SpectatorServices(local, directory);
        pauseRecovery = new PauseRecovery(local, directory, observer);
    }

    // From the group

    public void viewChanged(View view) {
        View before = local.view;
        Set<Address> stayed = new HashSet<>(before.getMembers());
        stayed.retainAll(view.getMembers());
        ViewMerge merge = null;
        if (view instanceof MergeView mergeView) {
            merge = ViewMerge.of(before, mergeView, local.self, pauseRecovery.wasDropped());
            stayed = merge.side();
        } else if (stayed.size() < before.size()) {
            pauseRecovery.viewShrank();
        }
        local.view = view;
        directory.viewChanged(stayed);
        membership.viewChanged(before, view);
        if (merge != null) {
            pauseRecovery.merged(merge, before);
        }
        quiescer.viewChanged();
        spectatorServices.viewChanged(stayed);
        for (HostedService service : services.values()) {
            service.viewChanged(stayed, merge);
            if (merge != null) {
                transferScheduler.restart(service.joiner);
            }
        }
        toReview.addAll(services.keySet());
        settleAll();
    }

    public void suspect(Address member) {
        membership.suspect(member);
    }

    /** The others may have excluded this member. Its services are not ready until they have confirmed its place. */
    public void doubtPlace(String reason) {
        if (local.view.size() > 1 && pauseRecovery.doubt(reason)) {
            services.values().forEach(service -> service.state.suspend(reason));
        }
        settleAll();
    }

    /** These members have gone on without this one. A view without them follows. */
    public void excludedBy(List<Address> others) {
        pauseRecovery.excludedBy(others);
    }

    /** The outcome of {@link FrameNetwork#probe}. */
    public void probed(Address member, boolean refused) {
        services.values().forEach(service -> service.replica.missing.probed(member, refused));
    }

    public void receive(Address sender, MuxFrame frame) {
        dispatch(sender, frame);
        settle();
    }

    /** Due every {@link MuxLimits#TICK_MILLIS}. The time must never go back, and should be near the wall clock's. */
    public void tick(long nowMillis) {
        pauseRecovery.tick(nowMillis);
        local.nowMillis = nowMillis;
        local.ticks++;
        assert services.values().stream().allMatch(it -> !it.unsettled() || unsettled.contains(it.id()))
                : "a service has changed without a review";
        directory.tick();
        for (HostedService service : services.values()) {
            if (service.tick()) {
                toReview.add(service.id());
            }
        }
        spectatorServices.tick();
        transferScheduler.tick();
        quiescer.tick();
        reviewUnsettled();
        settle();
    }

    private void dispatch(Address sender, MuxFrame frame) {
        KnownMember peer = directory.peer(sender);
        if (peer == null) {
            return;
        }
        peer.heard();
        if (frame instanceof MuxFrame.OnStream onStream) {
            dispatchToStream(sender, onStream);
        } else if (frame instanceof MuxFrame.Announce announcement) {
            receive(sender, peer, announcement);
        } else if (frame instanceof MuxFrame.AnnounceAck ack) {
            directory.receive(peer, ack);
            reviewUnsettled();
        } else if (frame instanceof MuxFrame.Doubt doubt) {
            directory.doubt(doubt.member());
        } else if (frame instanceof MuxFrame.Compare question) {
            dispatchToService(question.service(), it -> it.state.comparisons.receive(sender, question));
        } else if (frame instanceof MuxFrame.Summary summary) {
            dispatchToService(summary.service(), it -> it.state.comparisons.receive(sender, summary));
        } else if (frame instanceof MuxFrame.Quiesce request) {
            quiescer.receive(sender, request);
        } else if (frame instanceof MuxFrame.Quiesced answer) {
            quiescer.receive(sender, answer);
        } else {
            dispatchToFlush(sender, frame);
        }
    }

    private void receive(Address sender, KnownMember peer, MuxFrame.Announce announcement) {
        quiescer.brief(sender);
        boolean wasCurrent = directory.isCurrent(sender);
        directory.receive(sender, peer, announcement);
        if (peer.memberStatus != null) {
            membership.heard(sender, peer.memberStatus, local.view);
        }
        if (!wasCurrent) {
            toReview.addAll(services.keySet());
        }
        reviewUnsettled();
    }

    private void dispatchToStream(Address sender, MuxFrame.OnStream frame) {
        String id = frame.stream().service();
        HostedService service = services.get(id);
        if (frame instanceof MuxFrame.ViewReport report) {
            spectatorServices.receive(sender, report);
            memberToReview = true;
        } else if (frame instanceof MuxFrame.TailQuery query) {
            if (!directory.isOver(query.stream()) || query.scope() != directory.scope(id)) {
                return;
            }
            if (service == null) {
                local.send(sender, new MuxFrame.TailReport(query.stream(), query.scope(), false, false, 0, 0, 0));
            }
        }
        if (service != null && service.receive(sender, frame)) {
            toReview.add(id);
        }
    }

    private void dispatchToService(String id, Consumer<HostedService> step) {
        find(id).ifPresent(step);
        toReview.add(id);
    }

    private void dispatchToFlush(Address sender, MuxFrame frame) {
        memberToReview = true;
        if (frame instanceof MuxFrame.FlushRequest request) {
            observer.flushRequested(sender, request.round(), request.services());
            local.send(sender, new MuxFrame.Mark(request.round(), lastSent(request.services())));
        } else if (frame instanceof MuxFrame.Mark mark) {
            transferScheduler.receive(sender, mark);
        } else if (frame instanceof MuxFrame.Fetch fetch) {
            dispatchToService(fetch.service(), it -> it.snapshotProvider.receive(sender, fetch));
        } else if (frame instanceof MuxFrame.Finished finished) {
            find(finished.service())
                    .flatMap(service -> service.snapshotProvider.receive(sender, finished))
                    .ifPresent(offer ->
                            observer.stateProvided(sender, finished.service(), offer.bytes() - offer.spoolBytes()));
        } else if (frame instanceof MuxFrame.Preparing preparing) {
            transferScheduler.onTransfer(preparing.transfer(), transfer -> transfer.receive(preparing));
        } else if (frame instanceof MuxFrame.Offer offer) {
            transferScheduler.onTransfer(offer.transfer(), transfer -> transfer.receive(offer));
        } else if (frame instanceof MuxFrame.Refusal refusal) {
            transferScheduler.onTransfer(refusal.transfer(), transfer -> transfer.receive(refusal));
        }
    }

    private List<StreamPosition> lastSent(List<String> ids) {
        return ids.stream()
                .flatMap(id -> find(id).stream())
                .map(service -> new StreamPosition(service.own, service.senders.multicast.last()))
                .toList();
    }

    private Optional<HostedService> find(String id) {
        return Optional.ofNullable(services.get(id));
    }

    // From the services. Each names itself by its endpoint, so that a late call from an earlier connection does
    // nothing.

    /**
     * The id must not be open already.
     *
     * @param saved what the application and the endpoint's spool have been given from the last connection
     */
    public void open(String id, boolean wantsState, @Nullable SavedHoldings saved, ServiceEndpoint endpoint) {
        if (directory.memberStatus().spectator()) {
            spectatorServices.add(id, endpoint);
        } else {
            var service = new HostedService(id, endpoint, local, directory, transferScheduler);
            services.put(id, service);
            if (wantsState) {
                service.replica.track();
                service.replica.awaitState();
                service.state.restore(saved);
                transferScheduler.add(service.joiner);
            } else {
                service.replica.release(null);
            }
            quiescer.include(service);
        }
        settleAll();
    }

    public void close(String id) {
        spectatorServices.remove(id);
        dispatchToService(id, HostedService::beginLeaving);
        settleAll();
    }

    /** The requests of the service that is open under this id with this endpoint. */
    public Optional<ServiceRequests> service(String id, ServiceEndpoint endpoint) {
        return find(id).filter(service -> service.endpoint.equals(endpoint))
                .map(service -> new ServiceRequests(service, transferScheduler, this));
    }

    // From the member

    /** While more services are expected to connect, the flush waits for them and the member is not ready. */
    public void expectMoreServices(boolean expected) {
        moreServicesExpected = expected;
        settleAll();
    }

    /** Tells the others that this member's departure is planned. */
    public void announceDeparture() {
        leaving = true;
        quiescer.stop();
        settleAll();
    }

    /** The outcome is true when the group is quiet, false if another flush is in force. It must not block. */
    public void startQuiesce(Consumer<Boolean> outcome) {
        quiescer.start(outcome);
        settle();
    }

    public void stopQuiesce() {
        quiescer.stop();
        settle();
    }

    public long flushRounds() {
        return transferScheduler.rounds();
    }

    public long retainedBytes() {
        return local.retainedBytes;
    }

    public List<HostDirectory.Member> members() {
        return local.view.getMembers().stream().map(directory::describe).toList();
    }

    public List<Address> spectators() {
        return local.view.getMembers().stream().filter(membership::isSpectator).toList();
    }

    // Consequences

    private void reviewUnsettled() {
        memberToReview = true;
        toReview.addAll(unsettled);
    }

    void settle(HostedService changed) {
        toReview.add(changed.id());
        settleAll();
    }

    private void settleAll() {
        memberToReview = true;
        settle();
    }

    /** Follows up until nothing more follows. A change is announced before anything that builds on it is sent. */
    void settle() {
        while (true) {
            if (!toReview.isEmpty()) {
                directory.announce();
                List<String> ids = List.copyOf(toReview);
                toReview.clear();
                ids.forEach(this::review);
                memberToReview = true;
            } else if (!local.toSelf.isEmpty()) {
                dispatch(local.self, local.toSelf.remove());
            } else if (memberToReview) {
                memberToReview = false;
                reviewMember();
            } else {
                return;
            }
        }
    }

    private void review(String id) {
        spectatorServices.changed(id);
        HostedService service = services.get(id);
        if (service == null) {
            return;
        }
        unsettled.remove(id);
        unready.remove(id);
        service.review();
        if (service.mayLeave()) {
            services.remove(id);
            transferScheduler.remove(service.joiner);
            service.leave();
            return;
        }
        if (!pauseRecovery.isInDoubt()) {
            service.state.reinstateIfUpToDate();
        }
        transferScheduler.changed(service.joiner);
        if (service.unsettled()) {
            unsettled.add(id);
        }
        if (!service.isConnected() || !service.replica.isReady()) {
            unready.add(id);
        }
    }

    private void reviewMember() {
        transferScheduler.hold(moreServicesExpected);
        transferScheduler.review();
        spectatorServices.review();
        if (pauseRecovery.confirm()) {
            toReview.addAll(services.keySet());
        }
        boolean ready = !moreServicesExpected && unready.isEmpty() && !pauseRecovery.isInDoubt();
        directory.setMemberStatus(new MemberStatus(directory.memberStatus().spectator(), ready, leaving));
        directory.announce();
        membership.heard(local.self, directory.memberStatus(), local.view);
        if (leaving && !farewellHeard && directory.acknowledged()) {
            farewellHeard = true;
            observer.farewellHeard();
        }
    }
}
