package io.trunkline.journal.internal;

/** A copy of some entries of one space, and a cursor: filling it again gives the entries that follow. */
final class Slice {
    final long[] ids;
    final long[] locations;
    final int[] sizes;
    long space;
    int count;

    /** The last id given in {@link #space}, or -1. */
    long after = -1;

    Slice(long space, long[] ids) {
        this.space = space;
        this.ids = ids;
        this.locations = new long[ids.length];
        this.sizes = new int[ids.length];
    }

    /** A cursor before the first entry of the first space. */
    Slice() {
        this(0, new long[Page.CAPACITY]);
    }
}
