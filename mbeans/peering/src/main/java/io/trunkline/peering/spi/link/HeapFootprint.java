package io.trunkline.peering.spi.link;

import io.trunkline.messaging.spi.message.Message;
import java.util.List;

/** What messages take on the heap. G1 gives whole regions to an array of half a region or more, so 1 MB can take 2. */
public final class HeapFootprint {
    /** The objects that go with a message's bytes. */
    public static final int OBJECT_BYTES = 128;

    private static final int ARRAY_HEADER_BYTES = 16;

    /** As G1 chooses it: 1/2048 of the heap, rounded up to a power of two, from 1 to 32 MB. */
    private static final long REGION_BYTES = Math.max(
            1 << 20, Math.min(32 << 20, Long.highestOneBit(Runtime.getRuntime().maxMemory() / 1024 - 1)));

    private HeapFootprint() {}

    /** What a listener charges for it. */
    public static long nominal(Message message) {
        return (long) message.size() + OBJECT_BYTES;
    }

    public static long nominal(List<Message> messages) {
        long bytes = 0;
        for (Message message : messages) {
            bytes += nominal(message);
        }
        return bytes;
    }

    /** What it takes beyond that. */
    public static long padding(Message message) {
        long bytes = (long) message.size() + ARRAY_HEADER_BYTES;
        return bytes < REGION_BYTES / 2 ? 0 : Math.floorMod(-bytes, REGION_BYTES);
    }

    public static long padding(List<Message> messages) {
        long bytes = 0;
        for (Message message : messages) {
            bytes += padding(message);
        }
        return bytes;
    }
}
