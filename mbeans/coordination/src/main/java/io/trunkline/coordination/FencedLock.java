package io.trunkline.coordination;

import java.util.concurrent.locks.Lock;
import java.util.function.LongConsumer;

/**
 * A fair, reentrant lock that one thread of the cluster holds at a time. It is released when its application is undeployed, and when
 * the voters have not heard from its node for the time of its lease. Its holder can therefore lose it: see {@link Lease#token()}.
 *
 * <p>{@code lock()} waits for as long as no leader is in reach. {@code tryLock()} waits for the leader's answer, and returns false if
 * none comes in 10 s. Once the lock is lost, {@code unlock()} and a nested {@code lock()} throw {@link LockLostException}. There are no
 * conditions.
 */
public interface FencedLock extends Lock {
    /**
     * The calling thread's lease, which other threads may use to see whether it is still held.
     *
     * @throws IllegalMonitorStateException if this thread has not locked it
     */
    Lease lease();

    /** The fencing token of the calling thread's {@link #lease()}. */
    default long token() {
        return lease().token();
    }

    /** Whether the calling thread has locked it, and has not lost it. */
    boolean isHeld();

    /**
     * Sets the callback for holds through this object. It gets the token of a hold that ends without {@code unlock()}, on another
     * thread than the holder's.
     */
    void onLost(LongConsumer callback);
}
