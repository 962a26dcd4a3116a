package io.trunkline.amqp.internal.incoming;

/**
 * The frames that a client may send on a session. AMQP counts frames where we must bound bytes, so the window is the
 * free bytes over the size of recent frames.
 *
 * <p>Qpid JMS can hang when a window reopens, so it gets an endless one.
 */
public final class IncomingWindow {
    private static final int MOST_FRAMES = 8192;

    private final long windowBytes;
    private final boolean endless;
    private int frameBytes;
    private long heldBytes;

    /** An endless window leaves it to the {@link IncomingMemory} to stop reading. */
    public IncomingWindow(long windowBytes, int frameBytes, boolean endless) {
        this.endless = endless;
        this.windowBytes = windowBytes;
        this.frameBytes = frameBytes;
    }

    public void received(int payloadBytes) {
        frameBytes = Math.max(payloadBytes + IncomingMemory.OVERHEAD_BYTES, frameBytes - frameBytes / 4);
    }

    /** Of messages that wait for their receipts. A negative amount frees bytes. */
    void hold(long bytes) {
        heldBytes += bytes;
    }

    public int room() {
        if (endless) {
            return Integer.MAX_VALUE;
        }
        return (int) Math.max(heldBytes == 0 ? 1 : 0, Math.min(MOST_FRAMES, (windowBytes - heldBytes) / frameBytes));
    }
}
