package io.trunkline.mux.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.endpoint.FinalState;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.merge.StateComparisons;
import io.trunkline.mux.internal.protocol.merge.StateReconciler;
import io.trunkline.mux.internal.protocol.state.ServiceReplica;
import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.HostAbsence;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * A planned leave of a host that tracks state. It saves the state, unless a ready host confirms that it has every update
 * and stays. A host that is leaving confirms nothing, so of hosts that leave together at least one saves.
 */
final class PlannedDeparture {
    /** The longest that a leave waits for a host that is fetching from this one. */
    private static final int PROVIDING_TICKS = 15_000 / MuxLimits.TICK_MILLIS;

    private final StreamId own;
    private final MemberContext local;
    private final HostDirectory directory;
    private final ServiceReplica replica;
    private final StateComparisons comparisons;
    private final StateReconciler reconciler;

    private @Nullable Map<StreamId, Long> target;
    private long begunInTick;
    private boolean confirmed;
    private boolean retired;
    private @Nullable StateHoldings checkpoint;

    PlannedDeparture(
            StreamId own,
            MemberContext local,
            HostDirectory directory,
            ServiceReplica replica,
            StateComparisons comparisons,
            StateReconciler reconciler) {
        this.own = own;
        this.local = local;
        this.directory = directory;
        this.replica = replica;
        this.comparisons = comparisons;
        this.reconciler = reconciler;
    }

    /** Looks for a host that has all that this one has now. */
    void begin(long lastSent) {
        target = replica.coverage(List.of()).reach();
        if (lastSent > 0) {
            target.put(own, lastSent);
        }
        begunInTick = local.ticks;
        confirmed = false;
        comparisons.reset();
    }

    boolean hasBegun() {
        return target != null;
    }

    /** Whether a host has confirmed, or none is going to. */
    boolean isDecided(boolean steady, boolean providing) {
        Map<StreamId, Long> needed = requireNonNull(target);
        confirmed |= comparisons.all().stream()
                .anyMatch(it -> it.summary != null
                        && it.summary.staying()
                        && it.isReady()
                        && reconciler.isAsGood(it)
                        && it.coverage().reaches(needed));
        if (local.ticks > begunInTick + (providing && !retired ? PROVIDING_TICKS : MuxLimits.LEAVE_TICKS)) {
            return true;
        }
        boolean hopeless = comparisons.all().stream()
                        .allMatch(it ->
                                directory.silent(it.host.member()) || (it.summary != null && !it.summary.staying()))
                || (!steady && local.view.getMembers().stream().anyMatch(directory::silent));
        return takesNothingAway() || (hopeless && !replica.isInstalling());
    }

    /** Whether this host will come back with nothing that the others lack. */
    boolean takesNothingAway() {
        return confirmed || (!replica.hasState() && requireNonNull(target).isEmpty());
    }

    /** The application's state cannot be trusted from here on. Returns whether it must be written first. */
    boolean retire() {
        checkpoint = !confirmed && hasSnapshotToGive() ? replica.holdings(List.of()) : null;
        retired = true;
        return checkpoint != null;
    }

    boolean isRetired() {
        return retired;
    }

    private boolean hasSnapshotToGive() {
        return !retired && replica.hasState() && !replica.isInstalling();
    }

    /** Tells the others that nothing needs to be kept for this host. */
    MuxFrame farewell() {
        var gone = new HostAbsence(
                local.self, own.incarnation(), Long.MAX_VALUE, true, local.self.toString(), "", List.of());
        return new MuxFrame.Compare(own.service(), 0, 0, List.of(gone));
    }

    /** To the next connection, the hosts that stay are missing until it has met them again. */
    FinalState finalState() {
        List<Address> present = directory.hostAddresses(own.service());
        List<HostAbsence> absences = new ArrayList<>(replica.missing.list());
        comparisons.all().forEach(it -> absences.add(replica.missing.describe(it.host.stream(), present)));
        SavedHoldings inMemory = hasSnapshotToGive() ? describe(replica.holdings(List.of()), absences) : null;
        if (!confirmed && inMemory != null) {
            return new FinalState(inMemory, inMemory);
        }
        if (!confirmed && checkpoint != null) {
            return new FinalState(describe(checkpoint, absences), null);
        }
        List<BatchSpan> unconfirmed =
                confirmed ? List.of() : replica.spool.spans().list();
        var handover = new StateHoldings(replica.claim(), Map.of(), unconfirmed, absences, true);
        return new FinalState(new SavedHoldings(null, handover, replica.spool.bytes()), inMemory);
    }

    private SavedHoldings describe(StateHoldings state, List<HostAbsence> absences) {
        var whole = new StateHoldings(
                state.claim(), state.applied(), replica.spool.spans().list(), absences, true);
        return new SavedHoldings(whole, null, replica.spool.bytes());
    }
}
