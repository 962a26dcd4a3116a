package io.trunkline.it.apps;

public interface LockUserMBean {
    /** Has the application's one thread lock, and does not wait for that. */
    void lock();

    /** Has that thread unlock, and throws what it does. */
    void unlock() throws Exception;

    /** Whether another thread gets the lock without waiting. It unlocks again. */
    boolean tryOnAnotherThread();

    /** The token at each return from {@code lock()}. */
    long[] getTokens();

    /** The token at each call of the callback. */
    long[] getLostTokens();

    boolean isHeld();
}
