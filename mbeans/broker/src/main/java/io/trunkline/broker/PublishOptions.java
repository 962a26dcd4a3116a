package io.trunkline.broker;

import java.time.Duration;

/**
 * How a message is published.
 *
 * @param durable whether a {@code mixed} store keeps it on disk
 * @param ttl how long it is kept at most, up to 49 days; zero for as long as the store allows
 * @param patience how long the call may wait for credit; zero for not at all
 */
public record PublishOptions(boolean durable, Duration ttl, Duration patience) {
    /** Durable, with no time to live, and waiting up to 30 seconds for credit. */
    public static final PublishOptions DEFAULT = new PublishOptions(true, Duration.ZERO, Duration.ofSeconds(30));

    /** AMQP counts a time to live in 32 bits of milliseconds. */
    private static final long LONGEST_TTL_DAYS = 49;

    public PublishOptions {
        if (ttl.isNegative() || ttl.compareTo(Duration.ofDays(LONGEST_TTL_DAYS)) > 0) {
            throw new IllegalArgumentException("an event's TTL is " + ttl + "; use up to " + LONGEST_TTL_DAYS
                    + " days, or zero for none. A store's own TTL can be longer");
        }
        if (patience.isNegative()) {
            throw new IllegalArgumentException("the patience is " + patience + "; use zero for no waiting");
        }
    }

    public PublishOptions withDurable(boolean onDisk) {
        return new PublishOptions(onDisk, ttl, patience);
    }

    public PublishOptions withTtl(Duration timeToLive) {
        return new PublishOptions(durable, timeToLive, patience);
    }

    public PublishOptions withPatience(Duration longestWait) {
        return new PublishOptions(durable, ttl, longestWait);
    }
}
