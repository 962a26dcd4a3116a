package io.trunkline.broker.internal.store.runtime;

/** The time that clustered stores give links to come back after a change of leader, by the monotonic clock. */
public final class FailoverGrace {
    private static final long CLAIM_MILLIS = 1_000;

    /** A single link that was cut off gets as long. */
    public static final long RETURN_MILLIS = 10_000;

    private final boolean clustered;
    private volatile long claimsUntilMillis;
    private volatile long linksUntilMillis;

    public FailoverGrace(boolean clustered) {
        this.clustered = clustered;
    }

    /** Whether a link that was cut off for this long may have missed events. The leader may have noticed before it did. */
    public static boolean isLate(long cutOffMillis) {
        return cutOffMillis > RETURN_MILLIS / 2;
    }

    public boolean isClustered() {
        return clustered;
    }

    /** Due when the stores have been restored, before they open. */
    public void begin(long nowMillis) {
        if (clustered) {
            claimsUntilMillis = nowMillis + CLAIM_MILLIS;
            linksUntilMillis = nowMillis + RETURN_MILLIS;
        }
    }

    /** Whether what the last leader handed out is still kept for the consumers that hold it. */
    public boolean awaitsClaims(long nowMillis) {
        return nowMillis < claimsUntilMillis;
    }

    /** Whether what would end with its last subscriber stays for now. */
    public boolean awaitsLinks(long nowMillis) {
        return nowMillis < linksUntilMillis;
    }
}
