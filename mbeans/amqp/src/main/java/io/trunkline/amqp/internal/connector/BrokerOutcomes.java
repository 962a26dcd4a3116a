package io.trunkline.amqp.internal.connector;

import io.trunkline.amqp.internal.mapping.AmqpOutcomes;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Objects;
import org.apache.qpid.protonj2.types.messaging.Rejected;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.jspecify.annotations.Nullable;

/** Translates outcomes and errors between a link's client and the broker. */
final class BrokerOutcomes {
    /** So that an error fits the smallest frame, at three bytes a character. */
    private static final int MOST_SENT_CHARS = 128;

    private static final int MOST_CONDITION_CHARS = 64;
    private static final int MOST_RECEIVED_CHARS = 1024;

    private BrokerOutcomes() {}

    static DeliveryState state(Settlement settlement) {
        return settlement.outcome() == Outcome.REJECTED
                ? new Rejected(error(LinkError.ofReason(settlement.reason())))
                : AmqpOutcomes.state(settlement.outcome());
    }

    static ErrorCondition error(LinkError error) {
        return new ErrorCondition(
                cut(error.condition(), MOST_CONDITION_CHARS), cut(error.description(), MOST_SENT_CHARS));
    }

    static LinkError linkError(ErrorCondition error) {
        String description = Objects.requireNonNullElse(error.getDescription(), "the broker gave no reason");
        return new LinkError(
                cut(String.valueOf(error.getCondition()), MOST_CONDITION_CHARS), cut(description, MOST_RECEIVED_CHARS));
    }

    static String describe(ErrorCondition error) {
        LinkError read = linkError(error);
        return read.description() + " (" + read.condition() + ")";
    }

    private static String cut(String text, int chars) {
        return text.substring(0, Math.min(text.length(), chars));
    }

    /** Null while the broker has not decided. What it settles without an outcome is in doubt. */
    static @Nullable Outcome outcome(Disposition disposition) {
        Outcome stated = AmqpOutcomes.outcome(disposition.getState());
        return stated == null && disposition.getSettled() ? Outcome.INTERRUPTED : stated;
    }

    static @Nullable String reason(Disposition disposition) {
        return disposition.getState() instanceof Rejected rejected && rejected.getError() != null
                ? linkError(rejected.getError()).asReason()
                : null;
    }
}
