package io.trunkline.it.wildfly.apps;

import io.trunkline.coordination.ClusterCounter;
import io.trunkline.coordination.Coordinated;
import io.trunkline.coordination.FencedLock;
import jakarta.inject.Inject;

/** Has a lock and counters. Its descriptor makes it a singleton. */
public class Till implements TillMBean {
    @Inject
    @Coordinated("numbers")
    FencedLock lock;

    @Inject
    @Coordinated("numbers")
    ClusterCounter numbers;

    @Inject
    @Coordinated("closings")
    ClusterCounter closings;

    private volatile boolean open;
    private volatile long token;

    public void start() {
        open = true;
    }

    public void stop() {
        open = false;
    }

    public void destroy() {
        closings.incrementAndGet();
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public long draw() {
        lock.lock();
        try {
            token = lock.token();
            return numbers.incrementAndGet();
        } finally {
            lock.unlock();
        }
    }

    @Override
    public long getToken() {
        return token;
    }

    @Override
    public long getClosings() {
        return closings.get();
    }
}
