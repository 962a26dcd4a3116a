package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Quiet;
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
final class Quiescer {
    private static final int LEASE_TICKS = 5_000 / Limits.TICK_MILLIS;

    /** A service of this member. */
interface Participant {
/** Moves towards the level, or resumes if that is {@link Quiet#NONE}. */
void quiesce(Quiet level);

Quiet quietReached();
}

private record Lease(Address initiator, long id, Quiet level, long renewedInTick) {}

    private final Local local;
    private final Collection<? extends Participant> services;

    /** The last flush that each initiator has ended, against late frames. */
    private final Map<Address, Long> ended = new HashMap<>();

    private @Nullable Lease lease;

    private final Set<Address> reached = new HashSet<>();
    private Frame.@Nullable Quiesce leading;
    private Consumer<Boolean> outcome = unused -> {};
    private boolean quiet;

    Quiescer(Local local, Collection<? extends Participant> services) {
        this.local = local;
        this.services = services;
    }

    void start(Consumer<Boolean> whenDecided) {
        if (leading != null || lease != null) {
            whenDecided.accept(false);
            return;
        }
        outcome = whenDecided;
        quiet = false;
        lead(new Frame.Quiesce(local.nextSerial(), Quiet.DRAINED));
    }

    private void lead(Frame.Quiesce request) {
        leading = request;
        reached.clear();
        local.sendToAll(request);
    }

    void stop() {
        if (leading != null) {
            local.sendToAll(new Frame.Quiesce(leading.id(), Quiet.NONE));
            if (!quiet) {
                outcome.accept(false);
            }
            leading = null;
        }
    }

    /** Those that had drained may now have a dead sender's tail to deliver. */
    void viewChanged() {
        reached.clear();
    }

    /** A joiner hears of the flush before the ack that lets it connect. */
    void brief(Address member) {
        if (leading != null) {
            local.send(member, leading);
        }
    }

    void receive(Address initiator, Frame.Quiesce request) {
        if (request.id() <= ended.getOrDefault(initiator, 0L)) {
            return;
        }
        if (request.level() == Quiet.NONE) {
            ended.put(initiator, request.id());
            if (lease != null && lease.initiator().equals(initiator) && lease.id() <= request.id()) {
                follow(null);
            }
            return;
        }
        if (lease != null && !lease.initiator().equals(initiator)) {
            // Of two that start at once, the higher address gives way. Neither can succeed without the other.
            if (leading != null && leading.level() == Quiet.DRAINED && initiator.compareTo(local.self) < 0) {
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
        Quiet level = lease != null && lease.level().atLeast(request.level()) ? lease.level() : request.level();
        follow(new Lease(initiator, request.id(), level, local.ticks));
        local.send(
                initiator,
                new Frame.Quiesced(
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

    void include(Participant service) {
service.quiesce(lease == null ? Quiet.NONE : lease.level());
    }

    void receive(Address member, Frame.Quiesced answer) {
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
        if (leading.level() == Quiet.DRAINED) {
            lead(new Frame.Quiesce(leading.id(), Quiet.BLOCKED));
        } else {
            quiet = true;
            outcome.accept(true);
        }
    }

    void tick() {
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
