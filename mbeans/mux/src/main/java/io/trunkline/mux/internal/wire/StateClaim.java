package io.trunkline.mux.internal.wire;

import java.util.Comparator;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * Names a history of a service's state. Hosts with equal claims have equal state; of two different claims, the lesser
 * wins and the holders of the other fetch its state.
 *
 * @param bornMillis when the lineage began empty
 * @param founder where it began
 * @param hosts the ready hosts on this side of the last merge; 0 on a host that knows it has missed messages
 * @param excluded whether the other side had dropped this one while it was unresponsive
 * @param lowest the lowest address among those hosts
 * @param tag differs between hosts that may have applied different messages
 */
public record StateClaim(long bornMillis, Address founder, int hosts, boolean excluded, Address lowest, long tag)
        implements Comparable<StateClaim> {
    private static final Comparator<StateClaim> WINNER_FIRST = Comparator.comparingLong(StateClaim::bornMillis)
            .thenComparing(StateClaim::founder)
            .thenComparing(Comparator.comparingInt(StateClaim::hosts).reversed())
            .thenComparing(StateClaim::excluded)
            .thenComparing(StateClaim::lowest)
            .thenComparingLong(StateClaim::tag);

    /** Another history of the same lineage. */
    public StateClaim branch(int readyHosts, boolean wasExcluded, Address lowestHost, long newTag) {
        return new StateClaim(bornMillis, founder, readyHosts, wasExcluded, lowestHost, newTag);
    }

    public boolean sameLineage(@Nullable StateClaim other) {
        return other != null && bornMillis == other.bornMillis && founder.equals(other.founder);
    }

    @Override
    public int compareTo(StateClaim other) {
        return WINNER_FIRST.compare(this, other);
    }
}
