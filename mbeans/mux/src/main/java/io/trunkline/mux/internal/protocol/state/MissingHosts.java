package io.trunkline.mux.internal.protocol.state;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.wire.HostAbsence;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** The hosts of a service that may be alive and may lack updates. Hosts tell each other, and the later word counts. */
public final class MissingHosts {
    /** Enough to answer the records of nodes that come back; one that is forgotten costs some spooling. */
    private static final int MOST_GONE = 64;
    /** Leaves room for many evictions within one view. */
    private static final int VERSIONS_PER_VIEW = 1 << 16;

    private final MemberContext local;
    private final Map<Address, HostAbsence> missing = new LinkedHashMap<>();
    private final Map<Address, HostAbsence> gone = new LinkedHashMap<>();
    /** Those that this connection saw go. The others may have saved a state that they take for the only one. */
    private final Set<Address> witnessed = new HashSet<>();

    private final Set<Address> refusing = new HashSet<>();
    private long changes;

    MissingHosts(MemberContext local) {
        this.local = local;
    }

    /** The word that a host is missing from now on, which is not yet recorded. */
    public HostAbsence describe(StreamId host, Collection<Address> present) {
        Address member = host.sender();
        HostAbsence known = find(member);
        long version =
                Math.max(local.view.getViewId().getId() * VERSIONS_PER_VIEW, known == null ? 0 : known.version() + 1);
        Set<Address> common = new LinkedHashSet<>(present);
        common.addAll(missing.keySet());
        common.add(member);
        return new HostAbsence(
                member,
                host.incarnation(),
                version,
                false,
                member.toString(),
                local.network.locate(member),
                List.copyOf(common));
    }

    public void lose(HostAbsence absence, boolean seenHere) {
        if (learn(absence) && seenHere) {
            witnessed.add(absence.member());
            local.network.probe(absence.member(), absence.location());
        }
    }

    /** Returns whether the word is news. */
    public boolean learn(HostAbsence word) {
        Address member = word.member();
        if ((!word.gone() && isNodeOf(word, local.self)) || !word.supersedes(find(member))) {
            return false;
        }
        if (missing.remove(member) != null || !word.gone()) {
            changes++;
        }
        gone.remove(member);
        refusing.remove(member);
        if (word.gone()) {
            witnessed.remove(member);
            gone.put(member, word);
        } else {
            missing.put(member, word);
        }
        if (gone.size() > MOST_GONE) {
            gone.remove(gone.keySet().iterator().next());
        }
        return true;
    }

    private @Nullable HostAbsence find(Address member) {
        return missing.getOrDefault(member, gone.get(member));
    }

    /** A node keeps its name over a restart, and gets a new address. */
    private boolean isNodeOf(HostAbsence absence, Address member) {
        return absence.member().equals(member)
                || (absence.node().equals(member.toString()) && !local.view.containsMember(absence.member()));
    }

    /** The member has the same updates as this one, those that its node had saved included. */
    public void found(Address member) {
        forget(absence -> isNodeOf(absence, member));
    }

    /** Returns whether any was missing. */
    public boolean forget(Predicate<HostAbsence> chosen) {
        List<HostAbsence> forgotten = missing.values().stream().filter(chosen).toList();
        forgotten.forEach(absence -> learn(absence.asGone()));
        return !forgotten.isEmpty();
    }

    void probeAll() {
        missing.values().forEach(it -> local.network.probe(it.member(), it.location()));
    }

    public void probed(Address member, boolean refused) {
        if (refused && missing.containsKey(member)) {
            refusing.add(member);
        } else {
            refusing.remove(member);
        }
    }

    /** Whether every missing host's node is stopped, or is in the view without running the service. */
    boolean allDown(Collection<Address> hosts) {
        return missing.values().stream().allMatch(absence -> isDown(absence, hosts));
    }

    private boolean isDown(HostAbsence absence, Collection<Address> hosts) {
        return local.view.getMembers().stream()
                .filter(member -> isNodeOf(absence, member))
                .findAny()
                .map(member -> !hosts.contains(member))
                .orElse(refusing.contains(absence.member()));
    }

    boolean allWitnessed() {
        return witnessed.containsAll(missing.keySet());
    }

    /** Whether these hosts are a strict majority of those that each missing one last had the state in common with. */
    boolean areOutnumberedBy(Collection<Address> hosts) {
        for (HostAbsence absence : missing.values()) {
            long present = absence.commonHosts().stream()
                    .filter(member -> hosts.contains(member) && !missing.containsKey(member))
                    .count();
            if (2 * present <= absence.commonHosts().size() && !isDown(absence, hosts)) {
                return false;
            }
        }
        return true;
    }

    public boolean isEmpty() {
        return missing.isEmpty();
    }

    /** Rises whenever a host goes missing or is accounted for. */
    public long changes() {
        return changes;
    }

    public List<String> names() {
        return missing.values().stream()
                .map(HostAbsence::node)
                .distinct()
                .sorted()
                .toList();
    }

    public List<HostAbsence> list() {
        return Stream.concat(gone.values().stream(), missing.values().stream()).toList();
    }
}
