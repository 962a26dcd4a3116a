package io.trunkline.router.internal.topology;

import java.util.Map;

/**
 * News of one router, which is flooded over all paths.
 *
 * @param incarnation rises with each start of that router
 * @param sequence rises by one with each change
 * @param whole whether these are all its entries, and not only the changes since the sequence number before
 */
public record LinkStateUpdate(
        String origin, long incarnation, long sequence, boolean whole, Map<String, Advert> entries) {
    /** What an entry is taken to cost here and in the address table, besides its key. */
    private static final int ENTRY_BYTES = 400;

    public static long bytesOf(String key) {
        return ENTRY_BYTES + 4L * key.length();
    }
}
