package io.trunkline.coordination;

import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A small, linearizable map of text, for settings and assignments. Each node that opens it keeps all of it in memory. A change returns
 * once a majority has synced it. Without a majority, a call ends with {@link WriteRefusedException} or {@link
 * UnknownOutcomeException}. A change that would pass a limit is refused.
 */
public interface ClusterMap {
    /** The most entries. */
    int MAX_ENTRIES = 100_000;

    /** The most characters of all keys and values together. */
    int MAX_CHARACTERS = 8 << 20;

    /** The value or null, with every change that had returned on any node before the call. */
    @Nullable
    String get(String key);

    /** Returns the value before, or null. */
    @Nullable
    String put(String key, String value);

    /** Returns the value before, or null. */
    @Nullable
    String remove(String key);

    /** Sets the value if it is the expected one, and returns whether it did. In both places, null stands for no entry. */
    boolean compareAndSet(String key, @Nullable String expected, @Nullable String value);

    /** A copy of all entries at one moment, which is as current as {@link #get}. */
    SortedMap<String, String> toMap();
}
