package io.trunkline.it.faults;

/**
 * What must stay level in a process, and by how much its lowest and its highest reading may rise. A leak lifts both. The
 * lowest shows it sooner, but is a follower's; the highest is a leader's.
 */
enum Gauge {
    /** Live objects, after a full collection. Ratis's cache of its log swings by about 10 MiB. */
    HEAP_BYTES(3 << 20, 6 << 20),
    /** As the JDK counts them. Netty's pools grow by chunks of up to 4 MiB. */
    DIRECT_BYTES(8 << 20, 8 << 20),
    NETTY_BYTES(8 << 20, 8 << 20),
    RATIS_NETTY_BYTES(8 << 20, 8 << 20),
    /** One lost in each turn of the faults exceeds the lower margin. */
    THREADS(3, 10),
    DESCRIPTORS(3, 10),
    /** A sawtooth, of which only the peaks compare. A journal segment that is never deleted exceeds the margin. */
    DISK_BYTES(Long.MAX_VALUE, 24 << 20);

    final long floorMargin;
    final long peakMargin;

    Gauge(long floorMargin, long peakMargin) {
        this.floorMargin = floorMargin;
        this.peakMargin = peakMargin;
    }
}
