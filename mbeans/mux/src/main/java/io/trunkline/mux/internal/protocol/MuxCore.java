package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Position;
import io.trunkline.mux.internal.wire.Standing;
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
 * the {@link Network}, the {@link Endpoint}s and the {@link GroupObserver}. One caller at a time.
 */
public final class MuxCore {

    private final Local local;
    private final Roster roster;
    private final Flush flush;
    private final Quiescer quiescer;
    private final Membership membership;
    private final Onlookers onlookers;
    private final Standstill standstill;
    private final GroupObserver observer;
    private final Map<String, Service> services = new LinkedHashMap<>();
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
            Address self, boolean spectator, Limits limits, Network network, GroupObserver observer, long nowMillis) {
        this.observer = observer;
        local = new Local(self, limits, network, nowMillis);
        roster = new Roster(local, spectator, toReview::add);
        flush = new Flush(local, roster);
        quiescer = new Quiescer(local, services.values());
        membership = new Membership(observer);
        onlookers = new Onlookers(local, roster);
        standstill = new Standstill(local, roster, observer);
    }

    // From the group

    public void viewChanged(View view) {
        View before = local.view;
        Set<Address> stayed = new HashSet<>(before.getMembers());
        stayed.retainAll(view.getMembers());
        Merge merge = null;
        if (view instanceof MergeView mergeView) {
            merge = Merge.of(before, mergeView, local.self, standstill.wasDropped());
            stayed = merge.side();

        } else if (stayed.size() < before.size()) {
            standstill.viewShrank();
        }
        local.view = view;
        roster.viewChanged(stayed);
        membership.viewChanged(before, view);
        if (merge != null) {
            standstill.merged(merge, before);
        }
        quiescer.viewChanged();
        onlookers.viewChanged(stayed);
        for (Service service : services.values()) {
            service.viewChanged(stayed, merge);
            if (merge != null) {
                flush.restart(service.joiner);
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
        if (local.view.size() > 1 && standstill.doubt(reason)) {
            services.values().forEach(service -> service.state.suspend(reason));
        }
        settleAll();
    }

    /** These members have gone on without this one. A view without them follows. */
    public void excludedBy(List<Address> others) {
        standstill.excludedBy(others);
    }

    /** The outcome of {@link Network#probe}. */
    public void probed(Address member, boolean refused) {
        services.values().forEach(service -> service.replica.missing.probed(member, refused));
    }

    public void receive(Address sender, Frame frame) {
        dispatch(sender, frame);
        settle();
    }

    /** Due every {@link Limits#TICK_MILLIS}. The time must never go back, and should be near the wall clock's. */
    public void tick(long nowMillis) {
        standstill.tick(nowMillis);
        local.nowMillis = nowMillis;
        local.ticks++;
        assert services.values().stream().allMatch(it -> !it.unsettled() || unsettled.contains(it.id()))
                : "a service has changed without a review";
        roster.tick();
        for (Service service : services.values()) {
            if (service.tick()) {
                toReview.add(service.id());
            }
        }
        onlookers.tick();
        flush.tick();
        quiescer.tick();
        reviewUnsettled();
        settle();
    }

    private void dispatch(Address sender, Frame frame) {
        Peer peer = roster.peer(sender);
        if (peer == null) {
            return;
        }
        peer.heard();
        if (frame instanceof Frame.OnStream onStream) {
            dispatchToStream(sender, onStream);
        } else if (frame instanceof Frame.Announce announcement) {
            receive(sender, peer, announcement);
        } else if (frame instanceof Frame.AnnounceAck ack) {
            roster.receive(peer, ack);
            reviewUnsettled();
        } else if (frame instanceof Frame.Doubt doubt) {
            roster.doubt(doubt.member());
        } else if (frame instanceof Frame.Compare question) {
            dispatchToState(sender, question.service(), question);
        } else if (frame instanceof Frame.Summary summary) {
            dispatchToState(sender, summary.service(), summary);
        } else if (frame instanceof Frame.Quiesce request) {
            quiescer.receive(sender, request);
        } else if (frame instanceof Frame.Quiesced answer) {
            quiescer.receive(sender, answer);
        } else {
            dispatchToFlush(sender, frame);
        }
    }

    private void receive(Address sender, Peer peer, Frame.Announce announcement) {
        quiescer.brief(sender);
        boolean wasCurrent = roster.isCurrent(sender);
        roster.receive(sender, peer, announcement);
        if (peer.standing != null) {
            membership.heard(sender, peer.standing, local.view);
        }
        if (!wasCurrent) {
            toReview.addAll(services.keySet());
        }
        reviewUnsettled();
    }

    private void dispatchToStream(Address sender, Frame.OnStream frame) {
        String id = frame.stream().service();
        Service service = services.get(id);
        if (frame instanceof Frame.ViewReport report) {
            onlookers.receive(sender, report);
            memberToReview = true;
        } else if (frame instanceof Frame.TailQuery query) {
            if (!roster.isOver(query.stream()) || query.scope() != roster.scope(id)) {
                return;
            }
            if (service == null) {
                local.send(sender, new Frame.TailReport(query.stream(), query.scope(), false, false, 0, 0, 0));
            }
        }
        if (service != null && service.receive(sender, frame)) {
            toReview.add(id);
        }
    }

    private void dispatchToState(Address sender, String id, Frame frame) {
        find(id).ifPresent(service -> service.state.receive(sender, frame));
        toReview.add(id);
    }

    private void dispatchToFlush(Address sender, Frame frame) {
        memberToReview = true;
        if (frame instanceof Frame.FlushRequest request) {
            observer.flushRequested(sender, request.round(), request.services());
            local.send(sender, new Frame.Mark(request.round(), lastSent(request.services())));
        } else if (frame instanceof Frame.Mark mark) {
            flush.receive(sender, mark);
        } else if (frame instanceof Frame.Fetch fetch) {
            find(fetch.service()).ifPresent(service -> service.provisions.receive(sender, fetch));
            toReview.add(fetch.service());
        } else if (frame instanceof Frame.Finished finished) {
            find(finished.service())
                    .flatMap(service -> service.provisions.receive(sender, finished))
                    .ifPresent(offer ->
                            observer.stateProvided(sender, finished.service(), offer.bytes() - offer.spoolBytes()));
        } else if (frame instanceof Frame.Preparing preparing) {
            flush.onTransfer(preparing.transfer(), transfer -> transfer.receive(preparing));
        } else if (frame instanceof Frame.Offer offer) {
            flush.onTransfer(offer.transfer(), transfer -> transfer.receive(offer));
        } else if (frame instanceof Frame.Refusal refusal) {
            flush.onTransfer(refusal.transfer(), transfer -> transfer.receive(refusal));
        }
    }

    private List<Position> lastSent(List<String> ids) {
        return ids.stream()
                .flatMap(id -> find(id).stream())
                .map(service -> new Position(service.own, service.senders.multicast.last()))
                .toList();
    }

    private Optional<Service> find(String id) {
        return Optional.ofNullable(services.get(id));
    }

    // From the services. Each names itself by its endpoint, so that a late call from an earlier connection does
    // nothing.

    /**
     * The id must not be open already.
     *
     * @param saved what the application and the endpoint's spool have been given from the last connection
     */
    public void open(String id, boolean wantsState, @Nullable Saved saved, Endpoint endpoint) {
        if (roster.standing().spectator()) {
            onlookers.add(id, endpoint);
        } else {
            var service = new Service(id, endpoint, local, roster, flush);
            services.put(id, service);
            if (wantsState) {
                service.replica.track();
                service.replica.awaitState();
                service.state.restore(saved);
                flush.add(service.joiner);
            } else {
                service.replica.release(null);
            }
            quiescer.include(service);
        }
        settleAll();
    }

    public void close(String id) {
        onlookers.remove(id);
        find(id).ifPresent(Service::beginLeaving);
        toReview.add(id);
        settleAll();
    }

    /** The requests of the service that is open under this id with this endpoint. */
    public Optional<ServiceRequests> service(String id, Endpoint endpoint) {
        return find(id).filter(service -> service.endpoint.equals(endpoint))
                .map(service -> new ServiceRequests(service, flush, this));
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
        return flush.rounds();
    }

    public long retainedBytes() {
        return local.retainedBytes;
    }

    public List<Roster.Member> members() {
        return local.view.getMembers().stream().map(roster::describe).toList();
    }

    public List<Address> spectators() {
        return local.view.getMembers().stream().filter(membership::isSpectator).toList();
    }

    // Consequences

    private void reviewUnsettled() {
        memberToReview = true;
        toReview.addAll(unsettled);
    }

    void settle(Service changed) {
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
                roster.announce();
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
        onlookers.changed(id);
        Service service = services.get(id);
        if (service == null) {
            return;
        }
        unsettled.remove(id);
        unready.remove(id);
        service.review();
        if (service.mayLeave()) {
            services.remove(id);
            flush.remove(service.joiner);
            service.leave();
            return;
        }
        if (!standstill.isInDoubt()) {
            service.state.reinstateIfUpToDate();
        }
        flush.changed(service.joiner);
        if (service.unsettled()) {
            unsettled.add(id);
        }
        if (!service.isConnected() || !service.replica.isReady()) {
            unready.add(id);
        }
    }

    private void reviewMember() {
        flush.hold(moreServicesExpected);
        flush.review();
        onlookers.review();
        if (standstill.confirm()) {
            toReview.addAll(services.keySet());
        }
        boolean ready = !moreServicesExpected && unready.isEmpty() && !standstill.isInDoubt();
        roster.stand(new Standing(roster.standing().spectator(), ready, leaving));
        roster.announce();
        membership.heard(local.self, roster.standing(), local.view);
        if (leaving && !farewellHeard && roster.acknowledged()) {
            farewellHeard = true;
            observer.farewellHeard();
        }
    }
}
