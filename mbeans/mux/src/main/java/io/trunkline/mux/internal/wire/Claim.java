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
public record Claim(long bornMillis, Address founder, int hosts, boolean excluded, Address lowest, long tag)
        implements Comparable<Claim> {
    private static final Comparator<Claim> WINNER_FIRST = Comparator.comparingLong(Claim::bornMillis)
            .thenComparing(Claim::founder)
            .thenComparing(Comparator.comparingInt(Claim::hosts).reversed())
            .thenComparing(Claim::excluded)
            .thenComparing(Claim::lowest)
            .thenComparingLong(Claim::tag);

    /** Another history of the same lineage. */
    public Claim branch(int readyHosts, boolean wasExcluded, Address lowestHost, long newTag) {
        return new Claim(bornMillis, founder, readyHosts, wasExcluded, lowestHost, newTag);
    }

    public boolean sameLineage(@Nullable Claim other) {
        return other != null && bornMillis == other.bornMillis && founder.equals(other.founder);
    }

    @Override
    public int compareTo(Claim other) {
        return WINNER_FIRST.compare(this, other);
    }
}
