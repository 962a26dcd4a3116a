package io.trunkline.mux.internal.protocol.quiesce;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.QuiesceLevel;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/**
 * The stop-the-world flush. Its initiator first has every member drain, then has it block, so nothing is delivered
 * between {@code block} and {@code unblock}. Members follow on a lease, which the initiator keeps renewing.
 */
public final class Quiescer {
    private static final int LEASE_TICKS = 5_000 / MuxLimits.TICK_MILLIS;

    /** A service of this member. */
    public interface Participant {
        /** Moves towards the level, or resumes if that is {@link QuiesceLevel#NONE}. */
        void quiesce(QuiesceLevel level);

        QuiesceLevel quietReached();
    }

    private record Lease(Address initiator, long id, QuiesceLevel level, long renewedInTick) {}

    private final MemberContext local;
    private final Collection<? extends Participant> services;

    /** The last flush that each initiator has ended, against late frames. */
    private final Map<Address, Long> ended = new HashMap<>();

    private @Nullable Lease lease;

    private final Set<Address> reached = new HashSet<>();
    private MuxFrame.@Nullable Quiesce leading;
    private Consumer<Boolean> outcome = unused -> {};
    private boolean quiet;

    public Quiescer(MemberContext local, Collection<? extends Participant> services) {
        this.local = local;
        this.services = services;
    }

    public void start(Consumer<Boolean> whenDecided) {
        if (leading != null || lease != null) {
            whenDecided.accept(false);
            return;
        }
        outcome = whenDecided;
        quiet = false;
        lead(new MuxFrame.Quiesce(local.nextSerial(), QuiesceLevel.DRAINED));
    }

    private void lead(MuxFrame.Quiesce request) {
        leading = request;
        reached.clear();
        local.sendToAll(request);
    }

    public void stop() {
        if (leading != null) {
            local.sendToAll(new MuxFrame.Quiesce(leading.id(), QuiesceLevel.NONE));
            if (!quiet) {
                outcome.accept(false);
            }
            leading = null;
        }
    }

    /** Those that had drained may now have a dead sender's tail to deliver. */
    public void viewChanged() {
        reached.clear();
    }

    /** A joiner hears of the flush before the ack that lets it connect. */
    public void brief(Address member) {
        if (leading != null) {
            local.send(member, leading);
        }
    }

    public void receive(Address initiator, MuxFrame.Quiesce request) {
        if (request.id() <= ended.getOrDefault(initiator, 0L)) {
            return;
        }
        if (request.level() == QuiesceLevel.NONE) {
            ended.put(initiator, request.id());
            if (lease != null && lease.initiator().equals(initiator) && lease.id() <= request.id()) {
                follow(null);
            }
            return;
        }
        if (lease != null && !lease.initiator().equals(initiator)) {
            // Of two that start at once, the higher address gives way. Neither can succeed without the other.
            if (leading != null && leading.level() == QuiesceLevel.DRAINED && initiator.compareTo(local.self) < 0) {
                stop();
            }
            return;
        }
        if (lease != null && lease.id() != request.id()) {
            if (lease.id() > request.id()) {
                return;
            }
            follow(null);
        }
        QuiesceLevel level = lease != null && lease.level().atLeast(request.level()) ? lease.level() : request.level();
        follow(new Lease(initiator, request.id(), level, local.ticks));
        local.send(
                initiator,
                new MuxFrame.Quiesced(
                        request.id(),
                        local.view.getViewId(),
                        services.stream()
                                .map(Participant::quietReached)
                                .min(Comparator.naturalOrder())
                                .orElse(level)));
    }

    private void follow(@Nullable Lease newLease) {
        lease = newLease;
        services.forEach(this::include);
    }

    public void include(Participant service) {
        service.quiesce(lease == null ? QuiesceLevel.NONE : lease.level());
    }

    public void receive(Address member, MuxFrame.Quiesced answer) {
        if (leading == null
                || quiet
                || answer.id() != leading.id()
                || !local.inView(answer.view())
                || !answer.level().atLeast(leading.level())) {
            return;
        }
        reached.add(member);
        if (!reached.containsAll(local.view.getMembers())) {
            return;
        }
        if (leading.level() == QuiesceLevel.DRAINED) {
            lead(new MuxFrame.Quiesce(leading.id(), QuiesceLevel.BLOCKED));
        } else {
            quiet = true;
            outcome.accept(true);
        }
    }

    public void tick() {
        if (leading != null && (!quiet || local.repeatDue())) {
            local.sendToAll(leading);
        }
        ended.keySet().removeIf(member -> !local.view.containsMember(member));
        if (lease != null
                && (local.ticks > lease.renewedInTick() + LEASE_TICKS
                        || !local.view.containsMember(lease.initiator()))) {
            follow(null);
        }
    }
}
