package io.trunkline.it.apps;

public interface PlainJobMBean {
    boolean isRunning();

    /** The machine's monotonic clock at the last start, or 0. */
    long getStartNanos();

    /** The same at the end of the last stop. */
    long getStopNanos();
}
