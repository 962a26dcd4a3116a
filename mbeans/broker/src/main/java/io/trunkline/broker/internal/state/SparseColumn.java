package io.trunkline.broker.internal.state;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What few events have, as one column of a page: it takes no memory until one of them does. */
final class SparseColumn<T> {
    private @Nullable Object @Nullable [] values;
    private int count;

    @SuppressWarnings("unchecked")
    @Nullable
    T get(int index) {
        return values == null || index >= values.length ? null : (T) values[index];
    }

    /** The page has room for {@code slots} events. */
    void set(int index, @Nullable T value, int slots) {
        if (value == null && get(index) == null) {
            return;
        }
        if (values == null || index >= values.length) {
            values = values == null ? new Object[slots] : Arrays.copyOf(values, slots);
        }
        count += (value == null ? 0 : 1) - (values[index] == null ? 0 : 1);
        values[index] = value;
        if (count == 0) {
            values = null;
        }
    }

    /** To a place that is empty, and not a later one. */
    void move(int from, int to) {
        Object value = get(from);
        if (values != null && value != null) {
            values[from] = null;
            values[to] = value;
        }
    }

    void shrink(int slots) {
        values = values == null ? null : Arrays.copyOf(values, slots);
    }
}
