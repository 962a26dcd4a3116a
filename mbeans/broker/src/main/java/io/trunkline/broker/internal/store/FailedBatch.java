package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.Attempts;
import io.trunkline.broker.internal.state.RedeliveryDelay;
import io.trunkline.messaging.spi.outcome.EndCause;

/**
 * Shares out the blame among events that have come back together, from a rolled-back transaction or a lost consumer. An
 * event is to blame if it was alone, or the only suspect. Otherwise all become suspects, which {@link Isolation} retries
 * singly. A batch that is rolled back for the first time comes again whole, since most such failures pass.
 */
final class FailedBatch {
    private final EndCause cause;
    private final int events;
    private final long suspects;
    private int staggered;

    FailedBatch(EndCause cause, int events, long suspects) {
        this.cause = cause;
        this.events = events;
        this.suspects = suspects;
    }

    /** An event's attempts after this one. */
    Attempts count(Attempts before) {
        boolean blamed = events == 1 || (suspects == 1 && before.isSuspect());
        return switch (cause) {
            case NODE -> before.rolledBack();
            case CLIENT_REQUEST ->
                blamed
                        ? before.failed()
                        : before.retries() == 0
                                ? before.rolledBack()
                                : before.rolledBack().suspected();
            case CLIENT_LOST -> (blamed ? before.failed() : before.interrupted()).suspected();
        };
    }

    /** Suspects that are rolled back together have a consumer that takes them in batches, so time must part them. */
    long extraDelayMillis(Attempts before, RedeliveryDelay delay) {
        return cause == EndCause.CLIENT_REQUEST && before.isSuspect() ? delay.staggerMillis(staggered++) : 0;
    }
}
