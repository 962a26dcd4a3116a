package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Quiet;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.List;
import java.util.Set;
import org.jgroups.Address;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** One connection of a service on this member. */
final class Service implements Quiescer.Participant {
    private static final long NOT_LEAVING = -1;

    final StreamId own;
    final Endpoint endpoint;
    final ServiceState state;
    final Replica replica;
    final Senders senders;
    final Receivers receivers;
    final Provisions provisions;
    final Stillness stillness;
final StateJoiner joiner;
    private final Local local;
    private final Roster roster;
    private final ServiceViews views;
    private final Flush flush;
    private final Reconciler.Fetcher fetcher = new Fetcher();
    private final long openedInTick;
    private long leavingSinceTick = NOT_LEAVING;
    private boolean connected;
    private boolean hasReadyHost;

    private boolean congested;

    Service(String id, Endpoint endpoint, Local local, Roster roster, Flush flush) {
        this.flush = flush;
        this.endpoint = endpoint;
        this.local = local;
        this.roster = roster;
        own = new StreamId(local.self, id, roster.nextVersion(), StreamId.MULTICAST);
        openedInTick = local.ticks;
        views = new ServiceViews(own, local, endpoint);
        stillness = new Stillness(endpoint);
        provisions = new Provisions(local, roster, endpoint);
        receivers = new Receivers(own, local, roster, new Inlet());
        state = new ServiceState(own, local, roster, endpoint, receivers, stillness);
        replica = state.replica;
        senders = new Senders(own, local, roster, endpoint, state);
joiner = new StateJoiner(id, endpoint.state(), replica, receivers, state.lineages, state.reconciler, this::isConnected, state::isRestoring, state::isDeparting);
    }

    private final class Fetcher implements Reconciler.Fetcher {
        @Override
        public boolean isFetching() {
            return flush.isFetching(joiner);
        }

        @Override
        public void fetchState() {
            flush.refetch(joiner);
        }

        @Override
        public void fetchUpdates(Host provider) {
            flush.fetchUpdates(joiner, provider);
        }

        @Override
        public void startOver() {
            flush.restart(joiner);
        }
    }

    private final class Inlet implements Receivers.Sink {
        /** A host's messages wait for the view that has it. */
        @Override
        public boolean flowing(StreamId stream) {
            return !stillness.blocked() && views.contains(stream);
        }

        @Override
        public boolean blocked() {
            return stillness.blocked();
        }

        @Override
        public boolean congested() {
            return congested;
        }

        @Override
        public void accept(Delivery delivery) {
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
                || provisions.waiting()
                || senders.multicast.keepsPlaces();
    }

    void viewChanged(Set<Address> stayed, @Nullable Merge merge) {
        state.follow(roster.hosts(id()));
        senders.viewChanged(stayed, merge != null);
        views.numbering.retain(stayed);
        if (merge != null) {
            state.merged(merge, receivers.breakOff(stayed));
            views.merged(merge);
        }
    }

    /** Derives all that follows from the roster and the streams. */
    void review() {
        List<Host> hosts = roster.hosts(id());
        state.follow(hosts);
        senders.follow(hosts);
        receivers.follow(hosts);
        if (!receivers.closing() && (!views.awaitsEveryone() || heardFromAll(Limits.SILENT_TICKS))) {
            publishView(hosts, false);
        }
        boolean overdue = local.ticks > openedInTick + Limits.CONNECT_TICKS;
        if (!connected && (overdue || (views.isCurrent() && heardFromAll(Limits.CONNECT_TICKS)))) {
            if (views.awaitsEveryone()) {
                publishView(hosts, true);
            }
            connected = true;
            state.lineages.connected();
            endpoint.connected();
        }
        hasReadyHost = state.lineages.follow(hosts);
        state.review(fetcher, senders.multicast::settledWith, provisions.active());
        if (!replica.isReady()
                && connected
                && !isLeaving()
                && !state.isDeparting()
                && !state.isRestoring()
                && !flush.hasSnapshotFor(joiner)
                && receivers.isSteady()) {
            goOnIfNothingToFetch(hosts);
        }
        provisions.review(receivers, replica, state.isRetired());
    }

    private void goOnIfNothingToFetch(List<Host> hosts) {
        if (!hasReadyHost) {
            if (heardFromAll(Integer.MAX_VALUE)) {
                state.lineages.beginIfFirst(hosts);
            }
        } else if (replica.hasState()
                && state.reconciler.knowsReadyHosts()
                && flush.providers(joiner).isEmpty()) {
            state.lineages.resumeBeside(hosts);
        }
    }

    /** Only hosts that have admitted this one are in its view, so it misses nothing from any of them. */
    private void publishView(List<Host> hosts, boolean atOnce) {
        if (views.publish(
                hosts.stream()
                        .filter(host -> receivers.admittedBy(host.member()))
                        .toList(),
                atOnce)) {
            receivers.flowAll();
        }
    }

    /** Whether each member knows of this service and has exchanged admissions with it, or has been silent that long. */
    private boolean heardFromAll(int orSilentTicks) {
        for (Address member : local.view) {
            boolean heard = roster.inStep(member, own.incarnation())
                    && receivers.admittedBy(member)
                    && senders.multicast.settledWith(member);
            if (!heard && !roster.silentFor(member, orSilentTicks)) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether the service needs a review. */
    boolean receive(Address member, Frame.OnStream frame) {
        if (frame instanceof Frame.Data data) {
            receivers.receive(data);
            return provisions.waiting()
                    || (replica.spool.exceeds(local.limits.spoolBytes()) && state.reviewSpool(fetcher));
        } else if (frame instanceof Frame.Ack ack) {
            Outbound stream = senders.find(member, ack.stream());
            boolean confirmed = stream != null && stream.receive(member, ack);
            reviewCongestion();
            return confirmed || isLeaving();
        } else if (frame instanceof Frame.Status status) {
            return receivers.receive(status);
        } else if (frame instanceof Frame.Resend resend) {
            Outbound stream = senders.find(member, resend.stream());
            if (stream != null) {
                stream.resend(member, resend);
            }
            return false;
        } else if (frame instanceof Frame.ViewReport report) {
            views.numbering.receive(member, report);
        } else if (frame instanceof Frame.End end) {
            receivers.receive(end);
        } else if (frame instanceof Frame.TailQuery query) {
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
        senders.forEach(Outbound::tick);
        reviewCongestion();
        receivers.tick();
        provisions.tick();
        views.numbering.tick();
        return state.tick(fetcher, senders.multicast::settledWith);
    }

    @Override
public void quiesce(Quiet level) {
// A service that waits for state has held messages to deliver before it can block.
stillness.aimFor(level == Quiet.BLOCKED && !replica.isReady() ? Quiet.DRAINED : level);
receivers.flowAll();
}

@Override
public Quiet quietReached() {
        return stillness.reached(replica.isReady() && !receivers.closing() && senders.all(Outbound::allConsumed));
    }

    void beginLeaving() {
        if (!isLeaving()) {
            leavingSinceTick = local.ticks;
            state.beginLeaving(senders.multicast);
            senders.forEach(Outbound::sendStatus);
        }
    }

    boolean isLeaving() {
        return leavingSinceTick != NOT_LEAVING;
    }

    boolean mayLeave() {
        return isLeaving()
                && state.mayLeave(provisions.active())
                && (senders.all(Outbound::receivedByAllThatAnswer)
                        || local.ticks > leavingSinceTick + Limits.LEAVE_TICKS);
    }

    /** If everyone has everything, the survivors need no agreement on the tail. */
    void leave() {
        if (senders.multicast.allReceived()) {
            local.sendToOthers(new Frame.End(own, senders.multicast.last()));
        }
        senders.forEach(Outbound::close);
        local.closedViewNumber = Math.max(local.closedViewNumber, views.numbering.lastNumber());
        FinalState last = state.leave();
        roster.withdraw(id());
        endpoint.left(last);
    }
}
