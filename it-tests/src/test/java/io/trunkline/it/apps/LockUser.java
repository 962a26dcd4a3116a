package io.trunkline.it.apps;

import io.trunkline.coordination.Coordinated;
import io.trunkline.coordination.FencedLock;
import io.trunkline.coordination.Lease;
import jakarta.inject.Inject;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Uses a lock from one thread. It does not unlock when it is undeployed. */
public class LockUser implements LockUserMBean {
    private final ExecutorService thread = Executors.newSingleThreadExecutor();
    private final List<Lease> leases = new CopyOnWriteArrayList<>();
    private final List<Long> lostTokens = new CopyOnWriteArrayList<>();
    private final FencedLock lock;

    @Inject
    public LockUser(@Coordinated("door") FencedLock lock) {
        this.lock = lock;
        lock.onLost(lostTokens::add);
    }

    public void destroy() {
        thread.shutdown();
    }

    @Override
    public void lock() {
        thread.execute(() -> {
            lock.lock();
            leases.add(lock.lease());
        });
    }

    @Override
    public void unlock() throws Exception {
        thread.submit(lock::unlock).get();
    }

    @Override
    public boolean tryOnAnotherThread() {
        boolean locked = lock.tryLock();
        if (locked) {
            lock.unlock();
        }
        return locked;
    }

    @Override
    public long[] getTokens() {
        return leases.stream().mapToLong(Lease::token).toArray();
    }

    @Override
    public long[] getLostTokens() {
        return lostTokens.stream().mapToLong(Long::longValue).toArray();
    }

    @Override
    public boolean isHeld() {
        return leases.stream().anyMatch(Lease::isHeld);
    }
}
