package io.trunkline.it.recorded;

import io.trunkline.coordination.FencedLock;
import io.trunkline.coordination.Lease;
import io.trunkline.coordination.LockLostException;
import java.util.concurrent.TimeUnit;

/** The ways in which one thread takes one lock. */
final class LockCalls {
    private final String name;
    private final FencedLock lock;
    private final Recorder recorder;

    LockCalls(String name, FencedLock lock, Recorder recorder) {
        this.name = name;
        this.lock = lock;
        this.recorder = recorder;
    }

    void holdUntilLost() throws InterruptedException {
        lock.lockInterruptibly();
        var hold = new SampledHold(recorder, name, lock.lease());
        try {
            hold.sampleUntilLost();
        } finally {
            unlock(hold);
        }
    }

    /** It leaves the queue now and then, so that a grant can cross its withdrawal. */
    void holdBriefly() throws InterruptedException {
        if (lock.tryLock(2, TimeUnit.SECONDS)) {
            var hold = new SampledHold(recorder, name, lock.lease());
            try {
                hold.sample();
                Thread.sleep(5);
            } finally {
                unlock(hold);
            }
        }
    }

    private void unlock(SampledHold hold) {
        hold.sample();
        Lease lease = lock.lease();
        try {
            lock.unlock();
        } catch (LockLostException e) {
            hold.sample();
        }
        if (lease.isHeld()) {
            recorder.complain(name + " is still trusted after unlock()");
        }
    }
}
