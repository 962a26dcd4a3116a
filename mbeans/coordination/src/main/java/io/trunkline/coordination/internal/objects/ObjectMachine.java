package io.trunkline.coordination.internal.objects;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The state of a counter or a map. Its changes and its snapshots are stored, so their form belongs to the version of {@link ObjectLog}. */
interface ObjectMachine {
    /** Reads one change, applies it, and returns its result. */
    @Nullable
    Object apply(DataInput change) throws IOException;

    void save(DataOutput out) throws IOException;

    void load(DataInput in) throws IOException;
}
