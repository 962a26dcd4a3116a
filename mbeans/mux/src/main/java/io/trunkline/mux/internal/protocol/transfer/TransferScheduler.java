package io.trunkline.mux.internal.protocol.transfer;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.ServiceHost;
import io.trunkline.mux.internal.protocol.state.ServiceReplica;
import io.trunkline.mux.internal.protocol.transfer.StateTransfer.Phase;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.ServiceHosting;
import io.trunkline.mux.internal.wire.StateClaim;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * The joiner's side of state transfer. One round collects every member's marks for all services that wait. Their states
 * travel one at a time, but none waits for another's application, at either end. A failed transfer is repeated with the same marks, since marks are only lower bounds.
 */
public final class TransferScheduler {
    private static final long FIRST_RETRY_MILLIS = 500;
    private static final long SLOWEST_RETRY_MILLIS = 30_000;

    private static final class Round {
        final MuxFrame.FlushRequest request;
        final Set<Address> answered = new HashSet<>();
        final Map<StreamId, Long> marks = new HashMap<>();

        Round(MuxFrame.FlushRequest request) {
            this.request = request;
        }
    }

    /** A caller's own request for state. If it fails, a service that {@code wasReady} goes on with the state it has. */
    private record Demand(@Nullable Address provider, long timeoutMillis, boolean wasReady) {}

    private static final class Wait {
        @Nullable
        Round round;

        @Nullable
        Demand demand;

        @Nullable
        StateTransfer transfer;

        boolean urgent;
        int failures;
        long notBeforeMillis;
        int ticksWithoutTransfer;
    }

    private final MemberContext local;
    private final HostDirectory directory;
    private final Map<StateJoiner, Wait> waiting = new LinkedHashMap<>();
    private final Map<Long, StateTransfer> transfers = new HashMap<>();
    private final Set<StateTransfer> offered = new LinkedHashSet<>();

    /** A review looks only at these, so that a step of one transfer costs nothing for the others. */
    private final Set<StateJoiner> toReview = new LinkedHashSet<>();

    private @Nullable StateTransfer lastDownload;
    private boolean held;
    private long rounds;

    public TransferScheduler(MemberContext local, HostDirectory directory) {
        this.local = local;
        this.directory = directory;
    }

    public long rounds() {
        return rounds;
    }

    /** While held, no round starts unless a service is urgent. */
    public void hold(boolean moreServicesExpected) {
        if (held && !moreServicesExpected) {
            toReview.addAll(waiting.keySet());
        }
        held = moreServicesExpected;
    }

    public void changed(StateJoiner service) {
        if (waiting.containsKey(service)) {
            toReview.add(service);
        }
    }

    public void add(StateJoiner service) {
        endTransfer(waiting.put(service, new Wait()));
    }

    public void remove(StateJoiner service) {
        toReview.remove(service);
        endTransfer(waiting.remove(service));
    }

    public void hurry(StateJoiner service) {
        Wait wait = waiting.get(service);
        if (wait != null) {
            wait.urgent = true;
        }
    }

    /** Takes a ready service's state out of use, to replace it. */
    public void refetch(StateJoiner service) {
        service.replica().awaitState();
        add(service);
        hurry(service);
    }

    /** Fetches what a ready service lacks from another host's spool. That needs no round. */
    public void fetchUpdates(StateJoiner service, ServiceHost provider) {
        service.replica().spool.start();
        add(service);
        start(service, requireNonNull(waiting.get(service)), provider, null);
    }

    /** Without marks, only updates are fetched. */
    private void start(StateJoiner service, Wait wait, ServiceHost provider, @Nullable Map<StreamId, Long> marks) {
        long timeoutMillis = wait.demand != null ? wait.demand.timeoutMillis() : local.limits.transferTimeoutMillis();
        wait.transfer = new StateTransfer(service, provider, marks, timeoutMillis, local, directory);
        transfers.put(wait.transfer.id, wait.transfer);
    }

    /** Whether the service is waiting for state or for updates. */
    public boolean isFetching(StateJoiner service) {
        return waiting.containsKey(service);
    }

    public void demand(StateJoiner service, @Nullable Address provider, long timeoutMillis) {
        boolean wasReady = service.replica().isReady();
        boolean worthwhile = !wasReady
                || service.lineages().providers().stream()
                        .filter(host -> !host.member().equals(local.self))
                        .anyMatch(host -> provider != null
                                ? host.member().equals(provider)
                                : isAsGood(host.hosting(), service.replica()));
        if (!worthwhile) {
            service.replica().track();
            return;
        }
        if (wasReady) {
            refetch(service);
        }
        Wait wait = requireNonNull(waiting.get(service));
        wait.demand = new Demand(
                provider,
                timeoutMillis > 0 ? timeoutMillis : local.limits.transferTimeoutMillis(),
                wasReady || (wait.demand != null && wait.demand.wasReady()));
        wait.urgent = true;
        wait.notBeforeMillis = 0;
        wait.ticksWithoutTransfer = 0;
    }

    private static boolean isAsGood(ServiceHosting other, ServiceReplica replica) {
        StateClaim mine = replica.claim();
        if (other.tracked() != replica.isTracked()) {
            return other.tracked() || requireNonNull(other.claim()).sameLineage(mine);
        }
        return mine == null || requireNonNull(other.claim()).compareTo(mine) <= 0;
    }

    /** Gives the service a new round. */
    public void restart(StateJoiner service) {
        Wait wait = waiting.get(service);
        if (wait != null) {
            wait.round = null;
            if (wait.transfer != null && !wait.transfer.is(Phase.INSTALLING)) {
                endTransfer(wait);
            }
        }
    }

    public void receive(Address member, MuxFrame.Mark mark) {
        for (Round round : openRounds()) {
            if (round.request.round() == mark.round() && round.answered.add(member)) {
                mark.sent().forEach(position -> round.marks.put(position.stream(), position.number()));
                waiting.forEach((service, wait) -> {
                    if (round.equals(wait.round)) {
                        toReview.add(service);
                    }
                });
            }
        }
    }

    private Set<Round> openRounds() {
        Set<Round> open = new LinkedHashSet<>();
        for (Wait wait : waiting.values()) {
            if (wait.round != null && !complete(wait.round)) {
                open.add(wait.round);
            }
        }
        return open;
    }

    private boolean complete(Round round) {
        return round.answered.containsAll(local.view.getMembers());
    }

    public void tick() {
        toReview.addAll(waiting.keySet());
        if (local.repeatDue()) {
            openRounds().forEach(round -> local.sendToAll(round.request));
        }
        waiting.forEach((service, wait) -> {
            if (wait.transfer != null) {
                wait.transfer.tick();
            } else if (wait.demand != null
                    && ++wait.ticksWithoutTransfer > wait.demand.timeoutMillis() / MuxLimits.TICK_MILLIS) {
                fail(
                        service,
                        wait,
                        "the transfer could not begin within " + wait.demand.timeoutMillis()
                                + " ms: no host has state to give, or a member of " + local.view + " does not answer");
            }
        });
    }

    public void review() {
        List<StateJoiner> due = List.copyOf(toReview);
        toReview.clear();
        due.forEach(this::advance);
        if (!due.isEmpty() && directory.allCurrent()) {
            if (due.stream().anyMatch(this::wantsRound)) {
                startRound();
            }
            due.forEach(this::startTransfer);
        }
        if (!offered.isEmpty() && (lastDownload == null || !lastDownload.is(Phase.DOWNLOADING))) {
            lastDownload = offered.iterator().next();
            offered.remove(lastDownload);
            lastDownload.download();
        }
    }

    private void advance(StateJoiner service) {
        Wait wait = requireNonNull(waiting.get(service));
        StateTransfer transfer = wait.transfer;
        if (transfer != null) {
            transfer.review();
            if (transfer.is(Phase.OFFERED)) {
                offered.add(transfer);
            } else if (transfer.is(Phase.OVER)) {
                conclude(service, wait, transfer.problem());
            }
        }
        if (service.replica().isReady() && (wait.transfer == null || wait.transfer.bringsState())) {
            remove(service);
        }
    }

    private boolean wantsRound(StateJoiner service) {
        Wait wait = waiting.get(service);
        return wait != null && lacksRound(service, wait) && (!held || wait.urgent);
    }

    private static boolean lacksRound(StateJoiner service, Wait wait) {
        return wait.round == null
                && service.connected().getAsBoolean()
                && !service.replica().isReady();
    }

    /** Takes along every service that is without one. */
    private void startRound() {
        Map<StateJoiner, Wait> due = new LinkedHashMap<>();
        waiting.forEach((service, wait) -> {
            if (lacksRound(service, wait)) {
                due.put(service, wait);
            }
        });
        if (due.keySet().stream().anyMatch(it -> !it.lineages().providers().isEmpty())) {
            var round = new Round(new MuxFrame.FlushRequest(
                    ++rounds, due.keySet().stream().map(StateJoiner::id).toList()));
            due.values().forEach(wait -> wait.round = round);
            local.sendToAll(round.request);
        }
    }

    private void startTransfer(StateJoiner service) {
        Wait wait = waiting.get(service);
        if (wait == null
                || wait.transfer != null
                || wait.round == null
                || !complete(wait.round)
                || local.nowMillis < wait.notBeforeMillis
                || service.restoring().getAsBoolean()
                || service.departing().getAsBoolean()
                || !service.receivers().isSteady()) {
            return;
        }
        ServiceHost provider = provider(service, wait);
        if (provider != null) {
            start(service, wait, provider, wait.round.marks);
        }
    }

    /** The oldest host with the best claim; after a failure, the next such host. */
    private @Nullable ServiceHost provider(StateJoiner service, Wait wait) {
        List<ServiceHost> providers = providers(service);
        Address asked = wait.demand == null ? null : wait.demand.provider();
        for (ServiceHost host : providers) {
            if (host.member().equals(asked)) {
                return host;
            }
        }
        List<ServiceHost> best = providers.stream()
                .filter(host -> Objects.equals(
                        host.hosting().claim(), providers.get(0).hosting().claim()))
                .toList();
        return best.isEmpty() ? null : best.get(wait.failures % best.size());
    }

    /** The hosts that the service may take state from. */
    public List<ServiceHost> providers(StateJoiner service) {
        Wait wait = waiting.get(service);
        return service.reconciler().providers(wait == null || wait.demand == null ? null : wait.demand.provider());
    }

    public boolean hasSnapshotFor(StateJoiner service) {
        Wait wait = waiting.get(service);
        return wait != null && wait.transfer != null && wait.transfer.hasSnapshot();
    }

    /** Applies news to the transfer of this id, if it is still in progress. */
    public void onTransfer(long id, Consumer<StateTransfer> step) {
        StateTransfer transfer = transfers.get(id);
        if (transfer != null) {
            step.accept(transfer);
            changed(transfer.service);
        }
    }

    private void conclude(StateJoiner service, Wait wait, @Nullable String problem) {
        endTransfer(wait);
        service.reconciler().fetched(problem == null ? 0 : FIRST_RETRY_MILLIS / MuxLimits.TICK_MILLIS);
        if (problem == null) {
            wait.notBeforeMillis = local.nowMillis + 1;
        } else {
            fail(service, wait, problem);
        }
    }

    private void fail(StateJoiner service, Wait wait, String problem) {
        service.endpoint().stateFailed(problem);
        wait.notBeforeMillis =
                local.nowMillis + Math.min(SLOWEST_RETRY_MILLIS, FIRST_RETRY_MILLIS << Math.min(wait.failures++, 10));
        if (wait.demand != null && wait.demand.wasReady() && !service.replica().isReady()) {
            service.lineages().resume();
        }
        wait.demand = null;
    }

    private void endTransfer(@Nullable Wait wait) {
        if (wait != null && wait.transfer != null) {
            StateTransfer ended = wait.transfer;
            wait.transfer = null;
            transfers.remove(ended.id);
            offered.remove(ended);
            if (ended.equals(lastDownload)) {
                lastDownload = null;
            }
            ended.close();
        }
    }
}
