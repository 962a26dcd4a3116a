package io.trunkline.amqp.internal.mapping;

import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.messaging.Released;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.jspecify.annotations.Nullable;

/** Translates between AMQP's outcomes and those of a store. */
public final class AmqpOutcomes {
    private static final String UNKNOWN_PREFIX =
            WriteOutcome.unknown("").error().description();

    private AmqpOutcomes() {}

    public static Symbol[] all() {
        return new Symbol[] {
            Accepted.DESCRIPTOR_SYMBOL,
            Rejected.DESCRIPTOR_SYMBOL,
            Released.DESCRIPTOR_SYMBOL,
            Modified.DESCRIPTOR_SYMBOL
        };
    }

    /** Null for a state that is no outcome. */
    public static @Nullable Outcome outcome(@Nullable Object state) {
        if (state instanceof Accepted) {
            return Outcome.ACCEPTED;
        }
        if (state instanceof Modified modified && modified.isUndeliverableHere()) {
            return modified.isDeliveryFailed() ? Outcome.FAILED_FOR_OTHERS : Outcome.RELEASED_FOR_OTHERS;
        }
        if (state instanceof Modified modified) {
            return modified.isDeliveryFailed() ? Outcome.FAILED : Outcome.RELEASED;
        }
        if (state instanceof Rejected) {
            return Outcome.REJECTED;
        }
        return state instanceof Released ? Outcome.RELEASED : null;
    }

    public static DeliveryState state(Outcome outcome) {
        return switch (outcome) {
            case ACCEPTED -> Accepted.getInstance();
            case REJECTED -> new Rejected();
            case RELEASED -> Released.getInstance();
            case FAILED, INTERRUPTED -> new Modified(true, false);
            case RELEASED_FOR_OTHERS -> new Modified(false, true);
            case FAILED_FOR_OTHERS -> new Modified(true, true);
        };
    }

    /** For closing a link whose sender lacks outcomes. The condition stays, and the description says so, once. */
    public static LinkError inDoubt(LinkError reason) {
        return isInDoubt(reason) ? reason : new LinkError(reason.condition(), UNKNOWN_PREFIX + reason.description());
    }

    private static boolean isInDoubt(LinkError reason) {
        return reason.description().startsWith(UNKNOWN_PREFIX);
    }

    /** Whether a destination has ceased to exist, so that nothing which it has left unanswered can ever appear. */
    public static boolean isGone(LinkError reason) {
        return !isInDoubt(reason)
                && (reason.condition().equals("amqp:resource-deleted")
                        || reason.condition().equals("amqp:not-found"));
    }

    /** What a client said when it rejected a delivery. */
    public static @Nullable String reason(@Nullable Object state) {
        if (!(state instanceof Rejected rejected) || rejected.getError() == null) {
            return null;
        }
        ErrorCondition error = rejected.getError();
        String reason = error.getCondition() + (error.getDescription() == null ? "" : ": " + error.getDescription());
        return reason.substring(0, Math.min(reason.length(), ListenerLimits.NAME_CHARS));
    }
}
