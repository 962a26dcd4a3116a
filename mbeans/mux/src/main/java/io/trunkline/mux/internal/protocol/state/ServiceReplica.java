package io.trunkline.mux.internal.protocol.state;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.protocol.delivery.InboundStream;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.quiesce.ServiceQuiescence;
import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.StateClaim;
import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.internal.wire.StreamBatch;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A service's state on this host: whether it is valid, which updates it has, and so where each batch goes. A state always
 * has each stream's batches from the first, without a gap, so one number for each stream describes it.
 */
public final class ServiceReplica {
    public final SpoolIndex spool;
    public final MissingHosts missing;

    private final MemberContext local;
    private final ServiceEndpoint endpoint;
    private final ServiceQuiescence quiescence;
    private final Runnable changed;

    private Map<StreamId, Long> applied = new LinkedHashMap<>();
    /** Null while the application has no state that is worth anything. */
    private @Nullable StateClaim claim;
    /** Whether the service must have the same state as the other hosts. If not, its own is only given on demand. */
    private boolean tracked;

    private boolean ready;
    private boolean young = true;
    private boolean installing;
    private boolean closed;

    /** Whether a service that tracks no state has given it to a host that does. */
    private boolean provided;

    /** Whether a service that tracks no state has a saved one, which its updates must be replayed into. */
    private boolean mayRestore;

    /** The application has taken it on itself to make up for what it missed. */
    private boolean skipping;

    private boolean replayDue;
    private boolean recovering;
    private List<BatchSpan> coveredWhileHeld = List.of();

    /** @param changed hears of each change to what the other hosts are told: readiness, claim and tracking */
    public ServiceReplica(
            MemberContext local,
            ServiceEndpoint endpoint,
            SpoolIndex spool,
            ServiceQuiescence quiescence,
            Runnable changed) {
        this.local = local;
        this.endpoint = endpoint;
        this.spool = spool;
        this.quiescence = quiescence;
        this.changed = changed;
        missing = new MissingHosts(local);
    }

    // Batches

    public void accept(BatchDelivery delivery) {
        StreamId stream = delivery.stream();
        StreamBatch batch = delivery.batch();
        boolean isNew = stream.isMulticast() && advance(stream, batch);
        if (!stream.isMulticast() || batch.outOfBand()) {
            if (ready) {
                endpoint.deliver(delivery, false);
            } else {
                endpoint.hold(delivery);
            }
        } else if (isNew || (isApplying() && batch.number() <= applied(stream))) {
            endpoint.deliver(delivery, !isNew);
        } else {
            endpoint.state().defer(delivery);
        }
    }

    /** Returns whether the batch is the one that the state takes next. */
    private boolean advance(StreamId stream, StreamBatch batch) {
        replayIfDue();
        long last = applied(stream);
        boolean isNext = isApplying() && (batch.number() == last + 1 || (skipsGaps() && batch.number() > last));
        if (isNext) {
            applied.put(stream, batch.number());
        } else if (batch.number() > last) {
            spool.start();
        }
        spool.add(stream, batch);
        return isNext;
    }

    private boolean isApplying() {
        return ready && !closed;
    }

    private long applied(StreamId stream) {
        return applied.getOrDefault(stream, 0L);
    }

    /** Delivers what the spool has beyond the state. That waits while the world is stopped. */
    public void replayIfDue() {
        if (!replayDue || !isApplying() || quiescence.blocked()) {
            return;
        }
        List<BatchSpan> due = new ArrayList<>();
        for (StreamId stream : spool.spans().streams()) {
            long reach = spool.spans().reach(stream, applied(stream));
            if (reach > applied(stream)) {
                due.add(new BatchSpan(stream, applied(stream), reach));
                applied.put(stream, reach);
            }
        }
        if (!due.isEmpty() || !coveredWhileHeld.isEmpty()) {
            endpoint.state().replay(due, coveredWhileHeld, recovering);
        }
        replayDue = false;
        recovering = false;
        coveredWhileHeld = List.of();
    }

    public boolean skipsGaps() {
        return !tracked || skipping;
    }

    public void skipGaps(boolean enabled) {
        skipping = enabled;
    }

    /** Counts the batches through {@code number} as applied, although some never were. */
    public void skipTo(StreamId stream, long number) {
        if (number > applied(stream)) {
            applied.put(stream, number);
            replayDue = true;
        }
    }

    /** A service that tracks no state need not remember every sender that it has ever had. */
    public void forgetStreams(Predicate<StreamId> chosen) {
        if (!provided) {
            applied.keySet().removeIf(chosen);
        }
    }

    public void noteProvided() {
        provided = true;
    }

    public void spoolUntilRestore() {
        mayRestore = true;
        spool.start();
    }

    /** Updates have come from another host's spool. */
    public void recovered() {
        replayDue = true;
        recovering = true;
        replayIfDue();
    }

    // The state

    public void track() {
        tracked = true;
        spool.start();
        changed.run();
    }

    public void awaitState() {
        ready = false;
        spool.start();
        endpoint.stateWanted();
        changed.run();
    }

    /** The application has been given the saved snapshot, if there is one, and the endpoint's spool the batches. */
    public void restore(SavedHoldings saved) {
        StateHoldings state = saved.state();
        StateHoldings handover = saved.handover();
        spool.include(state == null ? List.of() : state.spooled(), saved.spoolBytes());
        spool.include(handover == null ? List.of() : handover.spooled(), 0);
        requireNonNull(handover != null ? handover : state).absences().forEach(missing::learn);
        if (state != null) {
            applied = new LinkedHashMap<>(state.applied());
            // A snapshot from before a handover ranks below every other state of its lineage.
            claim = requireNonNull(state.claim())
                    .branch(handover == null ? 1 : 0, false, local.self, local.nextSerial());
        }
    }

    /** Whether installing this would lose an update that is applied here. */
    public boolean wouldLoseBy(StateHoldings offered) {
        return hasState() && !coverage(List.of()).canYieldTo(UpdateCoverage.of(offered, List.of()));
    }

    public void beginInstall() {
        installing = true;
    }

    /** What an old state had beyond the snapshot is replayed. If it was set aside, the rest must never come again. */
    public void installed(StateHoldings snapshot, boolean setAside, Collection<InboundStream> live) {
        UpdateCoverage before = coverage(List.of());
        boolean hadState = hasState();
        applied = new LinkedHashMap<>(snapshot.applied());
        if (setAside) {
            before.applied()
                    .forEach((stream, last) -> skipTo(stream, spool.spans().floor(stream, last)));
        }
        recovering =
                hadState && before.applied().entrySet().stream().anyMatch(it -> it.getValue() > applied(it.getKey()));
        coveredWhileHeld = live.stream()
                .map(it -> new BatchSpan(
                        it.id, Math.max(it.base, before.applied(it.id)), Math.min(it.position, applied(it.id))))
                .filter(span -> span.after() < span.through())
                .toList();
        installing = false;
        tracked = true;
        young &= snapshot.young();
        StateClaim taken = requireNonNull(snapshot.claim());
        // Hosts that skip different updates have different states, although their numbers are the same.
        release(setAside ? taken.branch(0, false, local.self, local.nextSerial()) : taken);
    }

    /** If the application's state is damaged, the spool still has the updates that only this host had. */
    public void installFailed(boolean damaged) {
        installing = false;
        if (damaged && tracked) {
            claim = null;
            applied = new LinkedHashMap<>();
        }
        changed.run();
    }

    /** Goes on with the state there is. */
    public void release(@Nullable StateClaim newClaim) {
        claim = newClaim;
        ready = true;
        replayDue = true;
        replayIfDue();
        endpoint.release();
        changed.run();
    }

    public void rename(StateClaim newClaim) {
        claim = newClaim;
        changed.run();
    }

    /** The state stays as it is from here on, and what still arrives is spooled. */
    public void close() {
        closed = tracked;
    }

    public void mature() {
        young = false;
    }

    // Facts

    public boolean isReady() {
        return ready;
    }

    public boolean isTracked() {
        return tracked;
    }

    /** Whether the updates so far may yet have to be replayed into an older state. */
    boolean isYoung() {
        return young && (tracked || mayRestore);
    }

    public boolean isInstalling() {
        return installing;
    }

    /** Whether the spool has batches that a gap keeps from being applied. */
    boolean hasStrandedBatches() {
        return spool.spans().list().stream().anyMatch(span -> span.through() > applied(span.stream()));
    }

    public boolean isReplayDue() {
        return replayDue && isApplying();
    }

    /** Whether there is a state here whose updates must not be lost. */
    public boolean hasState() {
        return tracked && claim != null;
    }

    public @Nullable StateClaim claim() {
        return claim;
    }

    /** Whether the stream has gone on beyond a batch that is neither applied nor spooled. */
    public boolean hasGapIn(InboundStream stream) {
        return spool.spans().reach(stream.id, applied(stream.id)) < stream.position;
    }

    /** Valid until the next batch. */
    public UpdateCoverage coverage(Collection<InboundStream> live) {
        List<StreamId> followed = claim == null
                ? List.of()
                : live.stream().filter(it -> !hasGapIn(it)).map(it -> it.id).toList();
        return new UpdateCoverage(applied, spool.spans(), followed);
    }

    public StateHoldings holdings(List<BatchSpan> spooled) {
        return new StateHoldings(claim, new LinkedHashMap<>(applied), spooled, missing.list(), young);
    }
}
