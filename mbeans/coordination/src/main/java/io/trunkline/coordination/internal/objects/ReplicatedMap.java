package io.trunkline.coordination.internal.objects;

import static java.util.Objects.requireNonNull;

import io.trunkline.coordination.ClusterMap;
import io.trunkline.coordination.ClusterMapMXBean;
import io.trunkline.coordination.internal.host.HostEnvironment;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogKind;
import io.trunkline.mux.WriteRefusedException;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A change is whether it compares, the key, the new value, and the expected one if it compares. A snapshot is the number of entries,
 * then each key and value. A text is its length, or -1 for none, and its UTF-16 characters, so that every string comes back whole.
 */
public final class ReplicatedMap implements ClusterMap, ClusterMapMXBean {
    private enum MapAnswer {
        FULL,
        MATCHED,
        DIFFERENT
    }

    private static final class MapMachine implements ObjectMachine {
        private SortedMap<String, String> entries = new TreeMap<>();
        private long characters;

        @Override
        public @Nullable Object apply(DataInput change) throws IOException {
            boolean compares = change.readBoolean();
            String key = requireNonNull(readText(change));
            String value = readText(change);
            String expected = compares ? readText(change) : null;
            synchronized (this) {
                String before = entries.get(key);
                if (compares && !Objects.equals(before, expected)) {
                    return MapAnswer.DIFFERENT;
                }
                long after = characters + length(key, value) - length(key, before);
                if (after > MAX_CHARACTERS || (before == null && value != null && entries.size() == MAX_ENTRIES)) {
                    return MapAnswer.FULL;
                }
                characters = after;
                entries.compute(key, (unusedKey, unusedValue) -> value);
                return compares ? MapAnswer.MATCHED : before;
            }
        }

        /** Only the thread that changes the entries saves them. */
        @Override
        public void save(DataOutput out) throws IOException {
            out.writeInt(entries.size());
            for (Map.Entry<String, String> entry : entries.entrySet()) {
                writeText(out, entry.getKey());
                writeText(out, entry.getValue());
            }
        }

        @Override
        public void load(DataInput in) throws IOException {
            SortedMap<String, String> loaded = new TreeMap<>();
            for (int left = in.readInt(); left > 0; left--) {
                loaded.put(requireNonNull(readText(in)), requireNonNull(readText(in)));
            }
            synchronized (this) {
                entries = loaded;
                characters = loaded.entrySet().stream()
                        .mapToLong(it -> length(it.getKey(), it.getValue()))
                        .sum();
            }
        }

        synchronized @Nullable String get(String key) {
            return entries.get(key);
        }

        synchronized int size() {
            return entries.size();
        }

        synchronized SortedMap<String, String> copy() {
            return new TreeMap<>(entries);
        }
    }

    private final String name;
    private final ObjectLog<MapMachine> log;

    public ReplicatedMap(String name, HostEnvironment node) {
        this.name = name;
        log = new ObjectLog<>(LogKind.MAP, name, MapMachine::new, node);
    }

    private static long length(String key, @Nullable String value) {
        return value == null ? 0 : (long) key.length() + value.length();
    }

    private static void writeText(DataOutput out, @Nullable String text) throws IOException {
        out.writeInt(text == null ? -1 : text.length());
        out.writeChars(text == null ? "" : text);
    }

    private static @Nullable String readText(DataInput in) throws IOException {
        int length = in.readInt();
        if (length < 0) {
            return null;
        }
        byte[] bytes = new byte[length * Character.BYTES];
        in.readFully(bytes);
        return ByteBuffer.wrap(bytes).asCharBuffer().toString();
    }

    private @Nullable Object change(boolean compares, String key, @Nullable String value, @Nullable String expected) {
        requireNonNull(key, "key");
        boolean fits = key.length() <= MAX_CHARACTERS
                && length(key, value) <= MAX_CHARACTERS
                && length(key, expected) <= MAX_CHARACTERS;
        Object result = !fits
                ? MapAnswer.FULL
                : log.call(out -> {
                    out.writeBoolean(compares);
                    writeText(out, key);
                    writeText(out, value);
                    if (compares) {
                        writeText(out, expected);
                    }
                });
        if (MapAnswer.FULL.equals(result)) {
            throw new WriteRefusedException("the map '" + name + "' has refused the change, because it may have "
                    + MAX_ENTRIES + " entries and " + MAX_CHARACTERS
                    + " characters in all; remove entries, or use an ordered service");
        }
        return result;
    }

    @Override
    public @Nullable String get(String key) {
        requireNonNull(key, "key");
        return log.read().get(key);
    }

    @Override
    public @Nullable String put(String key, String value) {
        return (String) change(false, key, requireNonNull(value, "value"), null);
    }

    @Override
    public @Nullable String remove(String key) {
        return (String) change(false, key, null, null);
    }

    @Override
    public boolean compareAndSet(String key, @Nullable String expected, @Nullable String value) {
        return MapAnswer.MATCHED.equals(change(true, key, value, expected));
    }

    @Override
    public SortedMap<String, String> toMap() {
        return log.read().copy();
    }

    @Override
    public int getSize() {
        return log.peek().size();
    }

    public void close() {
        log.close();
    }
}
