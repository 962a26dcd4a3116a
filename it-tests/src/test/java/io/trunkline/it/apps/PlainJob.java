package io.trunkline.it.apps;

/** An MBean that knows nothing of singletons. Its stop takes long enough for an early start elsewhere to show. */
public class PlainJob implements PlainJobMBean {
    private volatile boolean running;
    private volatile long startNanos;
    private volatile long stopNanos;

    public void start() {
        startNanos = System.nanoTime();
        running = true;
    }

    public void stop() throws InterruptedException {
        Thread.sleep(200);
        stopNanos = System.nanoTime();
        running = false;
    }

    @Override
    public boolean isRunning() {
        return running;
    }

    @Override
    public long getStartNanos() {
        return startNanos;
    }

    @Override
    public long getStopNanos() {
        return stopNanos;
    }
}
