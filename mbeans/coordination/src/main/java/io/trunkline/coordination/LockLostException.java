package io.trunkline.coordination;

/** A thread lost its {@link FencedLock} before it unlocked it, so another may have held the lock meanwhile. */
public final class LockLostException extends IllegalMonitorStateException {
    private static final long serialVersionUID = 1L;

    /** The message gives the reason. */
    public LockLostException(String message) {
        super(message);
    }

    /** A remote JMX client has none of our classes, and would lose the message with the exception. */
    private Object writeReplace() {
        return new IllegalMonitorStateException(getMessage());
    }
}
