package io.trunkline.mux.internal.protocol.merge;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.delivery.InboundStream;
import io.trunkline.mux.internal.protocol.delivery.StreamReceivers;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.membership.ServiceHost;
import io.trunkline.mux.internal.protocol.state.ServiceReplica;
import io.trunkline.mux.internal.protocol.state.UpdateCoverage;
import io.trunkline.mux.internal.wire.StateClaim;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * Brings the hosts that track a service's state to the same one. Of two different states, the one with the worse claim is
 * replaced by the other's snapshot, provided that the spools can replay whatever the snapshot lacks. If only the other
 * state can be replaced in that way, it is. If neither can, the worse one is set aside in a file first.
 *
 * <p>So the state that is kept is, in this order: the one whose spool is dropped, the one that has had an update, the older
 * by its founder's clock, the one with more ready hosts, the one that was not excluded, the one with the lowest address.
 */
public final class StateReconciler {
    /** How long no host must have had anything to fetch, before updates count as out of reach. */
    private static final int STALEMATE_TICKS = 1_500 / MuxLimits.TICK_MILLIS;

    private final MemberContext local;
    private final ServiceReplica replica;
    private final StateLineages lineages;
    private final StreamReceivers receivers;
    private final StateComparisons comparisons;
    private final ServiceEndpoint endpoint;

    private boolean mergesItself;
    private long progressInTick;
    private long notBeforeTick;
    /** The host whose state replaces this one although updates are lost by it. */
    private @Nullable ServiceHost prevailing;

    public StateReconciler(
            MemberContext local,
            ServiceReplica replica,
            StateLineages lineages,
            StreamReceivers receivers,
            StateComparisons comparisons,
            ServiceEndpoint endpoint) {
        this.local = local;
        this.replica = replica;
        this.lineages = lineages;
        this.receivers = receivers;
        this.comparisons = comparisons;
        this.endpoint = endpoint;
    }

    public void mergeItself(boolean enabled) {
        mergesItself = enabled;
    }

    public boolean mergesItself() {
        return mergesItself;
    }

    public void merged() {
        replica.skipGaps(mergesItself && replica.isReady());
        comparisons.reset();
    }

    /** A transfer has ended. */
    public void fetched(long restTicks) {
        notBeforeTick = local.ticks + restTicks;
        progressInTick = local.ticks;
        comparisons.reset();
    }

    public boolean hasGap() {
        return replica.claim() != null && receivers.live().stream().anyMatch(replica::hasGapIn);
    }

    /** Notes which hosts have the same updates as this one. The streams must be steady. */
    public void compare() {
        if (replica.isReady() && replica.skipsGaps()) {
            skipWhatIsMissed();
        }
        if (!replica.hasState()) {
            return;
        }
        if (hasGap() || !replica.isReady()) {
            comparisons.all().forEach(other -> other.agreed = false);
            return;
        }
        UpdateCoverage own = coverage();
        for (StateComparisons.Other other : comparisons.differing()) {
            other.agreed = agrees(own, other);
            if (other.agreed && other.isReady()) {
                replica.missing.found(other.host.member());
                if (!requireNonNull(other.summary).holdings().young()) {
                    replica.mature();
                }
            }
        }
        if (comparisons.allAgreed()) {
            replica.skipGaps(false);
        }
    }

    private void skipWhatIsMissed() {
        replica.replayIfDue();
        receivers.live().stream().filter(replica::hasGapIn).forEach(this::skipGap);
        for (StateComparisons.Other other : comparisons.differing()) {
            if (other.isReady()) {
                Collection<StreamId> followed = coverage().followed();
                other.coverage()
                        .applied()
                        .forEach((stream, last) -> replica.skipTo(stream, followed.contains(stream) ? 0 : last));
                if (claimOf(other).compareTo(requireNonNull(replica.claim())) < 0) {
                    replica.rename(claimOf(other));
                }
            }
        }
        replica.replayIfDue();
    }

    private void skipGap(InboundStream stream) {
        replica.skipTo(stream.id, replica.spool.spans().floor(stream.id, stream.position));
    }

    private boolean agrees(UpdateCoverage own, StateComparisons.Other other) {
        UpdateCoverage theirs = other.coverage();
        if (own.lacksFrom(theirs)) {
            return false;
        }
        return other.host.hosting().claim() == null
                || (other.isReady()
                        && claimOf(other).equals(replica.claim())
                        && theirs.followed().containsAll(own.followed())
                        && !theirs.lacksFrom(own));
    }

    /** Takes the next step towards the other hosts' state, if there is one. The streams must be steady. */
    public void advance(boolean fetching, Runnable fetchState, Consumer<ServiceHost> fetchUpdates) {
        boolean resting = !replica.isReady() || fetching || local.ticks < notBeforeTick;
        if (resting
                || comparisons.all().stream()
                        .anyMatch(it -> !it.agreed && (it.summary == null || it.summary.fetching()))) {
            progressInTick = local.ticks;
        }
        if (!replica.hasState() || resting) {
            return;
        }
        prevailing = null;
        if (comparisons.allAgreed() && !hasGap()) {
            progressInTick = local.ticks;
            return;
        }
        UpdateCoverage own = coverage();
        List<StateComparisons.Other> differing = comparisons.differing();
        List<StateComparisons.Other> yieldable = differing.stream()
                .filter(it -> it.isReady() && own.canYieldTo(it.coverage()))
                .toList();
        Optional<StateComparisons.Other> source = differing.stream()
                .filter(it -> own.canReplayFrom(it.coverage()))
                .findFirst();
        if (yieldable.stream()
                .anyMatch(it -> isOutrankedBy(own, it) || (source.isEmpty() && own.lacksFrom(it.coverage())))) {
            fetchState.run();
        } else if (source.isPresent()) {
            fetchUpdates.accept(source.get().host);
        } else if (local.ticks > progressInTick + STALEMATE_TICKS) {
            breakStalemate(own, differing, fetchState);
        }
    }

    private void breakStalemate(UpdateCoverage own, List<StateComparisons.Other> differing, Runnable fetchState) {
        for (StateComparisons.Other other : differing) {
            boolean worse = other.isReady()
                    && (isOutrankedBy(own, other)
                            || (claimOf(other).equals(replica.claim())
                                    && other.host.member().compareTo(local.self) < 0));
            UpdateCoverage theirs = other.coverage();
            if (worse && own.lacksFrom(theirs) && !theirs.canYieldTo(own) && !theirs.canReplayFrom(own)) {
                prevailing = other.host;
                fetchState.run();
                return;
            }
        }
        if (differing.stream().noneMatch(it -> own.lacksFrom(it.coverage()))) {
            for (InboundStream stream : receivers.live()) {
                if (replica.hasGapIn(stream)) {
                    endpoint.alarm(
                            "messages from " + stream.id.sender() + " were missed, and no host has them any more");
                    skipGap(stream);
                    lineages.demote();
                }
            }
            replica.replayIfDue();
        }
    }

    /** A state that never had an update ranks below one that had. */
    private boolean isOutrankedBy(UpdateCoverage own, StateComparisons.Other other) {
        int order = claimOf(other).compareTo(requireNonNull(replica.claim()));
        boolean theirsUpdated = other.coverage().hasHadUpdates();
        return order != 0 && (theirsUpdated == own.hasHadUpdates() ? order < 0 : theirsUpdated);
    }

    /** The hosts whose state may replace the one here, the best first. Empty while that is not known. */
    public List<ServiceHost> providers(@Nullable Address demanded) {
        List<ServiceHost> providers = lineages.providers();
        if (!replica.hasState()) {
            return providers;
        }
        UpdateCoverage own = coverage();
        Set<Address> fit = new HashSet<>();
        for (StateComparisons.Other other : comparisons.differing()) {
            if (other.isReady() && (prevails(other.host) || mayReplace(own, other))) {
                fit.add(other.host.member());
            }
        }
        return providers.stream()
                .filter(host -> fit.contains(host.member())
                        || host.member().equals(demanded)
                        || (!host.hosting().tracked()
                                && requireNonNull(host.hosting().claim()).sameLineage(replica.claim())))
                .toList();
    }

    private boolean mayReplace(UpdateCoverage own, StateComparisons.Other other) {
        UpdateCoverage theirs = other.coverage();
        boolean equal = claimOf(other).sameLineage(replica.claim()) && (theirs.hasHadUpdates() || !own.hasHadUpdates());
        return own.canYieldTo(theirs)
                && (equal || isOutrankedBy(own, other) || (own.lacksFrom(theirs) && !own.canReplayFrom(theirs)));
    }

    /** A host that tracks no state takes no replay, so it cannot be made to yield. */
    public boolean prevails(ServiceHost provider) {
        return provider.equals(prevailing) || !provider.hosting().tracked();
    }

    /** Whether every ready host has said what it has. */
    public boolean knowsReadyHosts() {
        return comparisons.all().stream().allMatch(it -> !it.isReady() || it.summary != null);
    }

    /** Whether no ready host is known to have anything that is lacking here. */
    public boolean isUpToDate() {
        if (!replica.hasState()) {
            return true;
        }
        UpdateCoverage own = coverage();
        return knowsReadyHosts()
                && !hasGap()
                && comparisons.differing().stream()
                        .noneMatch(it -> it.isReady()
                                && (own.lacksFrom(it.coverage())
                                        || (isOutrankedBy(own, it) && own.canYieldTo(it.coverage()))));
    }

    /** Whether the host's state is this one, or would replace it. */
    public boolean isAsGood(StateComparisons.Other other) {
        return !replica.hasState() || claimOf(other).sameLineage(replica.claim()) || isOutrankedBy(coverage(), other);
    }

    private UpdateCoverage coverage() {
        return replica.coverage(receivers.live());
    }

    private static StateClaim claimOf(StateComparisons.Other other) {
        return requireNonNull(other.host.hosting().claim());
    }
}
