package io.trunkline.mux.internal.protocol.merge;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.ServiceHost;
import io.trunkline.mux.internal.protocol.state.ServiceReplica;
import io.trunkline.mux.internal.protocol.state.UpdateCoverage;
import io.trunkline.mux.internal.wire.MuxFrame;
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
public final class StateComparisons {
    /** Another host, and what it has answered since the last change that matters. */
    public static final class Other {
        public final ServiceHost host;

        public MuxFrame.@Nullable Summary summary;
        /** Each has all the other's updates, and will get the next ones from their senders. */
        public boolean agreed;

        private long answersAbove;
        private boolean asked;

        private Other(ServiceHost host, long answersAbove) {
            this.host = host;
            this.answersAbove = answersAbove;
        }

        public UpdateCoverage coverage() {
            MuxFrame.Summary known = requireNonNull(summary);
            return UpdateCoverage.of(known.holdings(), known.followed());
        }

        public boolean isReady() {
            return host.hosting().ready();
        }
    }

    private final String service;
    private final MemberContext local;
    private final HostDirectory directory;
    private final ServiceReplica replica;
    private final Map<Address, Other> others = new LinkedHashMap<>();
    private final Map<Address, MuxFrame.Compare> questions = new LinkedHashMap<>();
    private long scope;
    private long toldOfMissing;

    public StateComparisons(String service, MemberContext local, HostDirectory directory, ServiceReplica replica) {
        this.service = service;
        this.local = local;
        this.directory = directory;
        this.replica = replica;
    }

    /** The hosts that the next {@link #follow} will forget. */
    public List<Other> departed() {
        return others.values().stream()
                .filter(it -> !directory.isLive(it.host.stream()))
                .toList();
    }

    /** A host that has gone may have passed updates to some hosts and not to others, so all compare again. */
    public void follow(List<ServiceHost> hosts) {
        List<Other> departed = departed();
        departed.forEach(it -> others.remove(it.host.member()));
        for (ServiceHost host : hosts) {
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
        } else if (scope != directory.scope(service)) {
            others.values().stream().filter(it -> !it.agreed).forEach(this::reset);
        }
        scope = directory.scope(service);
    }

    public void reset() {
        others.values().forEach(this::reset);
    }

    private void reset(Other other) {
        other.summary = null;
        other.agreed = false;
        other.asked = false;
        other.answersAbove = local.nextSerial();
    }

    /** Whether hosts have gone missing, or been accounted for, since the others were told. */
    public boolean hasNews() {
        return toldOfMissing != replica.missing.changes();
    }

    /** Asks the chosen hosts; those that were asked before, only if {@code again}. */
    public void ask(Predicate<Other> chosen, boolean again) {
        for (Other other : others.values()) {
            if ((again || !other.asked) && chosen.test(other)) {
                other.asked = true;
                directory.expect(other.host.member());
                local.send(
                        other.host.member(),
                        new MuxFrame.Compare(service, local.nextSerial(), scope, replica.missing.list()));
            }
        }
    }

    public void receive(Address member, MuxFrame.Compare question) {
        question.absences().forEach(replica.missing::learn);
        questions.put(member, question);
    }

    /** Two hosts can compare only while they know of the same streams. */
    public void answer(Function<MuxFrame.Compare, MuxFrame.Summary> summary) {
        questions.entrySet().removeIf(it -> {
            boolean due = it.getValue().scope() == scope;
            if (due) {
                local.send(it.getKey(), summary.apply(it.getValue()));
            }
            return due;
        });
    }

    public void receive(Address member, MuxFrame.Summary summary) {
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

    public Collection<Other> all() {
        return others.values();
    }

    /** The hosts that have answered, and do not have the same as this one. */
    List<Other> differing() {
        return others.values().stream()
                .filter(it -> it.summary != null && !it.agreed)
                .toList();
    }

    public boolean allAgreed() {
        return others.values().stream().allMatch(it -> it.agreed);
    }
}
