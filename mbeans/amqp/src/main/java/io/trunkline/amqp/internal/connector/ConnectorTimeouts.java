package io.trunkline.amqp.internal.connector;

import java.util.concurrent.ThreadLocalRandom;

/**
 * How long a connector waits.
 *
 * @param answerMillis for a socket, a handshake, an attach, and the last outcomes of a publisher that has left
 * @param silenceMillis for any frame, of which half is announced as the idle timeout
 */
record ConnectorTimeouts(int answerMillis, int silenceMillis, int firstRetryMillis, int longestRetryMillis) {
    static final ConnectorTimeouts USUAL = new ConnectorTimeouts(10_000, 30_000, 100, 5_000);

    /** Doubles with each failure. Up to a quarter is taken off, so that routers do not all come back at once. */
    long retryMillis(int failures) {
        long millis = Math.min(longestRetryMillis, (long) firstRetryMillis << Math.min(failures, 20));
        return millis - ThreadLocalRandom.current().nextLong(millis / 4 + 1);
    }
}
