package io.trunkline.journal.internal.index;

/** A copy of some entries of one space, and a cursor: filling it again gives the entries that follow. */
public final class IndexSlice {
    public final long[] ids;
    public final long[] locations;
    public final int[] sizes;
    public long space;
    public int count;

    /** The last id given in {@link #space}, or -1. */
    long after = -1;

    public IndexSlice(long space, long[] ids) {
        this.space = space;
        this.ids = ids;
        this.locations = new long[ids.length];
        this.sizes = new int[ids.length];
    }

    /** A cursor before the first entry of the first space. */
    public IndexSlice() {
        this(0, new long[IndexPage.CAPACITY]);
    }
}
