package io.trunkline.messaging.internal.link;

/** Where a subscriber of a channel begins. */
public record Start(Kind kind, long value) {
    public static final Start UNSTATED = new Start(Kind.UNSTATED, 0);
    public static final Start NEXT = new Start(Kind.NEXT, 0);
    public static final Start LAST = new Start(Kind.LAST, 0);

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

    public static Start afterId(long eventId) {
        return new Start(Kind.AFTER_ID, eventId);
    }

    public static Start fromTime(long epochMillis) {
        return new Start(Kind.FROM_TIME, epochMillis);
    }
}
