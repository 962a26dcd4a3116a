package io.trunkline.mux.internal.wire;

import java.util.Comparator;
import java.util.List;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * The word that a host of a service is out of touch, or that it has since been accounted for.
 *
 * @param version rises each time that the same connection goes missing
 * @param gone whether nothing needs to be kept for it any more
 * @param node its node name, which outlasts a restart
 * @param location its transport's TCP address; empty if there is none
 * @param commonHosts the hosts that it had the state in common with, itself included
 */
public record HostAbsence(
        Address member,
        long incarnation,
        long version,
        boolean gone,
        String node,
        String location,
        List<Address> commonHosts) {
    private static final Comparator<HostAbsence> OLDEST_FIRST = Comparator.comparingLong(HostAbsence::incarnation)
            .thenComparingLong(HostAbsence::version)
            .thenComparing(HostAbsence::gone);

    public boolean supersedes(@Nullable HostAbsence other) {
        return other == null || OLDEST_FIRST.compare(this, other) > 0;
    }

    public HostAbsence asGone() {
        return new HostAbsence(member, incarnation, version, true, node, "", List.of());
    }
}
