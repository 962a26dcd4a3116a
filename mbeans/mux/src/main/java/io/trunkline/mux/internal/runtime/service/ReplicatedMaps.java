package io.trunkline.mux.internal.runtime.service;

import io.trunkline.mux.internal.runtime.serialization.ObjectReader;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.jgroups.blocks.ReplicatedHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Installs the state of a {@link ReplicatedHashMap} in its place. Its own {@code setState} has neither the application's
 * class loader nor a filter, and keeps keys that the state does not have.
 */
final class ReplicatedMaps {
    private ReplicatedMaps() {}

    /** Returns false, having read nothing, if the holder is no such map or has a {@code setState} of its own. */
    @SuppressWarnings("unchecked")
    static boolean install(@Nullable Object holder, InputStream in, ObjectReader objects)
            throws IOException, ClassNotFoundException {
        if (!(holder instanceof ReplicatedHashMap<?, ?>)
                || ApplicationCallbacks.declarerOf(holder.getClass(), "setState", InputStream.class)
                        != ReplicatedHashMap.class) {
            return false;
        }
        var map = (ReplicatedHashMap<Object, Object>) holder;
        var state = (Map<?, ?>) objects.readState(in);
        for (Object key : List.copyOf(map.keySet())) {
            if (!state.containsKey(key)) {
                map._remove(key);
            }
        }
        map._putAll(state);
        return true;
    }
}
