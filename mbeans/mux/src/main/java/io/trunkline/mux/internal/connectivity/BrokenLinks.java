package io.trunkline.mux.internal.connectivity;

import io.trunkline.mux.internal.connectivity.ProbeMessage.Reply;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jgroups.Address;

/** The master's choice of whom to exclude when members that it can reach cannot reach each other. */
final class BrokenLinks {
    private BrokenLinks() {}

    /**
     * Returns members without which no link is lost: first the one with the most broken links, and of equals the
     * youngest. A link counts only if both ends report it, so nobody is excluded for missing a member that has died.
     *
     * @param reports each member's latest reply, the oldest member first
     */
    static List<Address> membersToExclude(Map<Address, Reply> reports) {
        Map<Address, Reply> staying = new LinkedHashMap<>(reports);
        List<Address> excluded = new ArrayList<>();
        for (Optional<Address> next = worst(staying); next.isPresent(); next = worst(staying)) {
            excluded.add(next.get());
            staying.remove(next.get());
        }
        return excluded;
    }

    private static Optional<Address> worst(Map<Address, Reply> reports) {
        Optional<Address> worst = Optional.empty();
        long most = 0;
        for (Map.Entry<Address, Reply> member : reports.entrySet()) {
            // Links that broke together time out a round or two apart, so those that are about to time out count too.
            long broken = count(member, reports, Reply::unreachable);
            if (count(member, reports, Reply::lost) > 0 && broken >= most) {
                worst = Optional.of(member.getKey());
                most = broken;
            }
        }
        return worst;
    }

    private static long count(
            Map.Entry<Address, Reply> member, Map<Address, Reply> reports, Function<Reply, List<Address>> named) {
        return named.apply(member.getValue()).stream()
                .map(reports::get)
                .filter(other -> other != null && named.apply(other).contains(member.getKey()))
                .count();
    }
}
