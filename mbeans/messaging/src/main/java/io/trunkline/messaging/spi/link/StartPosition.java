package io.trunkline.messaging.spi.link;

/** Where a subscriber of a channel begins. */
public record StartPosition(Kind kind, long value) {
    public static final StartPosition UNSTATED = new StartPosition(Kind.UNSTATED, 0);
    public static final StartPosition NEXT = new StartPosition(Kind.NEXT, 0);
    public static final StartPosition LAST = new StartPosition(Kind.LAST, 0);

    /** The ways to name a position. */
    public enum Kind {
        UNSTATED,
        /** Live events only. */
        NEXT,
        /** The newest stored event. */
        LAST,
        AFTER_ID,
        /** The first event that was stored at or after a time. */
        FROM_TIME
    }

    public static StartPosition afterId(long eventId) {
        return new StartPosition(Kind.AFTER_ID, eventId);
    }

    public static StartPosition fromTime(long epochMillis) {
        return new StartPosition(Kind.FROM_TIME, epochMillis);
    }
}
