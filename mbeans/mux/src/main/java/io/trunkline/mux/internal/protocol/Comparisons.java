package io.trunkline.mux.internal.protocol;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.wire.Frame;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Asks the other hosts that track a service's state what they have, until each has the same as this one. */
final class Comparisons {
    /** Another host, and what it has answered since the last change that matters. */
    static final class Other {
        final Host host;

        Frame.@Nullable Summary summary;
        /** Each has all the other's updates, and will get the next ones from their senders. */
        boolean agreed;

        private long answersAbove;
        private boolean asked;

        private Other(Host host, long answersAbove) {
            this.host = host;
            this.answersAbove = answersAbove;
        }

        Coverage coverage() {
            Frame.Summary known = requireNonNull(summary);
            return Coverage.of(known.holdings(), known.followed());
        }

        boolean isReady() {
            return host.hosting().ready();
        }
    }

    private final String service;
    private final Local local;
    private final Roster roster;
    private final Replica replica;
    private final Map<Address, Other> others = new LinkedHashMap<>();
    private final Map<Address, Frame.Compare> questions = new LinkedHashMap<>();
    private long scope;
    private long toldOfMissing;

    Comparisons(String service, Local local, Roster roster, Replica replica) {
        this.service = service;
        this.local = local;
        this.roster = roster;
        this.replica = replica;
    }

    /** The hosts that the next {@link #follow} will forget. */
    List<Other> departed() {
        return others.values().stream()
                .filter(it -> !roster.isLive(it.host.stream()))
                .toList();
    }

    /** A host that has gone may have passed updates to some hosts and not to others, so all compare again. */
    void follow(List<Host> hosts) {
        List<Other> departed = departed();
        departed.forEach(it -> others.remove(it.host.member()));
        for (Host host : hosts) {
            Other known = others.get(host.member());
            if (host.hosting().tracked()
                    && !host.member().equals(local.self)
                    && (known == null || !known.host.equals(host))) {
                others.put(host.member(), new Other(host, local.nextSerial()));
            }
        }
        questions.keySet().removeIf(member -> !local.view.containsMember(member));
        if (!departed.isEmpty() || hasNews()) {
            toldOfMissing = replica.missing.changes();
            reset();
        } else if (scope != roster.scope(service)) {
            others.values().stream().filter(it -> !it.agreed).forEach(this::reset);
        }
        scope = roster.scope(service);
    }

    void reset() {
        others.values().forEach(this::reset);
    }

    private void reset(Other other) {
        other.summary = null;
        other.agreed = false;
        other.asked = false;
        other.answersAbove = local.nextSerial();
    }

    /** Whether hosts have gone missing, or been accounted for, since the others were told. */
    boolean hasNews() {
        return toldOfMissing != replica.missing.changes();
    }

    /** Asks the chosen hosts; those that were asked before, only if {@code again}. */
    void ask(Predicate<Other> chosen, boolean again) {
        for (Other other : others.values()) {
            if ((again || !other.asked) && chosen.test(other)) {
                other.asked = true;
                roster.expect(other.host.member());
                local.send(
                        other.host.member(),
                        new Frame.Compare(service, local.nextSerial(), scope, replica.missing.list()));
            }
        }
    }

    void receive(Address member, Frame.Compare question) {
        question.absences().forEach(replica.missing::learn);
        questions.put(member, question);
    }

    /** Two hosts can compare only while they know of the same streams. */
    void answer(Function<Frame.Compare, Frame.Summary> summary) {
        questions.entrySet().removeIf(it -> {
            boolean due = it.getValue().scope() == scope;
            if (due) {
                local.send(it.getKey(), summary.apply(it.getValue()));
            }
            return due;
        });
    }

    void receive(Address member, Frame.Summary summary) {
        summary.holdings().absences().forEach(replica.missing::learn);
        Other other = others.get(member);
        if (other != null
                && summary.serial() > other.answersAbove
                && summary.ready() == other.isReady()
                && Objects.equals(
                        summary.holdings().claim(), other.host.hosting().claim())) {
            other.answersAbove = summary.serial();
            other.summary = summary;
            other.agreed = false;
        }
    }

    Collection<Other> all() {
        return others.values();
    }

    /** The hosts that have answered, and do not have the same as this one. */
    List<Other> differing() {
        return others.values().stream()
                .filter(it -> it.summary != null && !it.agreed)
                .toList();
    }

    boolean allAgreed() {
        return others.values().stream().allMatch(it -> it.agreed);
    }
}
