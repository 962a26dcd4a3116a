package io.trunkline.base.spi.log;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Admits one log line for each subject in an interval, and lines about a bounded number of subjects. Code that has a
 * monotonic clock of its own passes the time in. Any thread may call it.
 */
public final class LogThrottle {
    private static final int USUAL_SUBJECTS = 100;

    private final long intervalMillis;
    private final int mostSubjects;
    private final Map<Object, Long> loggedAtMillis = new HashMap<>();

    public LogThrottle(Duration interval) {
        this(interval, USUAL_SUBJECTS);
    }

    public LogThrottle(Duration interval, int mostSubjects) {
        this.intervalMillis = interval.toMillis();
        this.mostSubjects = mostSubjects;
    }

    public boolean admits(Object subject) {
        return admits(subject, TimeUnit.NANOSECONDS.toMillis(System.nanoTime()));
    }

    /** Whether to log now. If so, the subject's next interval begins. */
    public synchronized boolean admits(Object subject, long nowMillis) {
        if (!isDue(subject, nowMillis)) {
            return false;
        }
        loggedAtMillis.values().removeIf(then -> nowMillis - then >= intervalMillis);
        if (loggedAtMillis.size() >= mostSubjects) {
            return false;
        }
        loggedAtMillis.put(subject, nowMillis);
        return true;
    }

    /** Whether the subject's last interval is over. This begins no new one. */
    public synchronized boolean isDue(Object subject, long nowMillis) {
        Long then = loggedAtMillis.get(subject);
        return then == null || nowMillis - then >= intervalMillis;
    }
}
