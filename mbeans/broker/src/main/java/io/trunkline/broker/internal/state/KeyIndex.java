package io.trunkline.broker.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.trunkline.broker.spi.model.Keying;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.KeyValue;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.PublisherStamp;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Which of a channel's events have each value of each key. An event is here while it counts towards the depth. */
public final class KeyIndex {
    /** The entry, its text's array, the map's node and its share of the map's table. */
    private static final int VALUE_BYTES = 96;

    private static final long[] NO_IDS = {};

    /** The events of one value. */
    private static final class Versions extends KeyValue {
        long newest;
        long[] older = NO_IDS;

        Versions(KeyValue value) {
            super(value);
        }

        int count() {
            return newest == IdSet.NONE ? 0 : older.length + 1;
        }

        long oldest() {
            return older.length == 0 ? newest : older[0];
        }

        void add(long eventId) {
            if (newest != IdSet.NONE) {
                older = Arrays.copyOf(older, older.length + 1);
                older[older.length - 1] = newest;
            }
            newest = eventId;
        }

        void remove(long eventId) {
            int index = Arrays.binarySearch(older, eventId);
            if (index < 0) {
                index = older.length - 1;
                newest = index < 0 ? IdSet.NONE : older[index];
            }
            long[] rest = older.length <= 1 ? NO_IDS : Arrays.copyOf(older, older.length - 1);
            if (rest.length > 0) {
                System.arraycopy(older, index + 1, rest, index, rest.length - index);
            }
            older = rest;
        }
    }

    public final Tombstones tombstones = new Tombstones();

    private Keying keying = Keying.NONE;
    private List<byte[]> names = List.of();
    private List<Map<KeyValue, Versions>> indexes = List.of();
    private long heapBytes;

    /** Other names than before need an empty store. */
    void define(Keying next, long lastId) {
        if (!next.names().equals(keying.names())) {
            names = next.names().stream().map(name -> name.getBytes(UTF_8)).toList();
            indexes = Stream.<Map<KeyValue, Versions>>generate(HashMap::new)
                    .limit(names.size())
                    .toList();
            tombstones.forgetAll(lastId);
        }
        keying = next;
    }

    /** One for each key, which is null where the message has no usable value. */
    public List<@Nullable KeyValue> valuesOf(Message message) {
        List<@Nullable KeyValue> values = new ArrayList<>(names.size());
        names.forEach(name -> values.add(KeyValue.of(message, name)));
        return values;
    }

    /** The newest event that has a value for the key at this place, or {@link IdSet#NONE}. */
    public long newest(int key, @Nullable KeyValue value) {
        Versions versions = indexes.get(key).get(value);
        return versions == null ? IdSet.NONE : versions.newest;
    }

    /** An event that one with these values would push out, or {@link IdSet#NONE}. */
    public long displacedBy(List<@Nullable KeyValue> values) {
        for (int key = 0; key < values.size(); key++) {
            Versions versions = indexes.get(key).get(values.get(key));
            if (versions != null && versions.count() >= keying.keys().get(key).depth()) {
                return versions.oldest();
            }
        }
        return IdSet.NONE;
    }

    /** Enters a new event, and has those that it displaces {@link #leave}. */
    void enter(EventSlot event, Message message, LongConsumer displace) {
        Versions[] all = new Versions[names.size()];
        for (int key = 0; key < all.length; key++) {
            KeyValue value = requireNonNull(KeyValue.of(message, names.get(key)));
            Versions versions = indexes.get(key).get(value);
            if (versions == null) {
                versions = new Versions(value);
                indexes.get(key).put(versions, versions);
                heapBytes += VALUE_BYTES + value.length();
            }
            versions.add(event.id());
            heapBytes += Long.BYTES;
            all[key] = versions;
        }
        event.setKeys(all.length == 1 ? all[0] : all);
        for (int key = 0; key < all.length; key++) {
            trim(key, all[key], displace);
        }
    }

    private void trim(int key, Versions versions, LongConsumer displace) {
        while (versions.count() > keying.keys().get(key).depth()) {
            displace.accept(versions.oldest());
        }
    }

    /** For depths that have been lowered. */
    void trimAll(LongConsumer displace) {
        for (int key = 0; key < indexes.size(); key++) {
            for (Versions versions : List.copyOf(indexes.get(key).values())) {
                trim(key, versions, displace);
            }
        }
    }

    private static Versions versionsOf(EventSlot event, int key) {
        Object keys = requireNonNull(event.keys());
        return keys instanceof Versions[] all ? all[key] : (Versions) keys;
    }

    /** The newest of the events that have outdated this one in all its keys, or {@link IdSet#NONE}. */
    public long outdatedBy(EventSlot event) {
        if (event.isReplaced()) {
            return event.replacedBy();
        }
        long newest = IdSet.NONE;
        for (int key = 0; key < indexes.size() && event.keys() != null; key++) {
            long ofKey = versionsOf(event, key).newest;
            if (ofKey == event.id()) {
                return IdSet.NONE;
            }
            newest = Math.max(newest, ofKey);
        }
        return newest;
    }

    /** Takes an event out, and leaves a tombstone for each value that goes with it. */
    void leave(EventSlot event, boolean displaced, long lastId) {
        for (int key = 0; key < indexes.size() && event.keys() != null; key++) {
            Versions versions = versionsOf(event, key);
            boolean wasNewest = versions.newest == event.id();
            versions.remove(event.id());
            heapBytes -= Long.BYTES;
            if (versions.count() == 0 && forget(key, versions) != null) {
                Map<String, byte[]> gone = Map.of(keying.keys().get(key).name(), versions.encoded());
                tombstones.add(
                        new Tombstones.Tombstone(lastId, lastId, Conventions.deletion(gone, PublisherStamp.NODE)));
            } else if (versions.count() > 0
                    && wasNewest
                    && !displaced
                    && indexes.get(key).containsKey(versions)) {
                // An older version is the value again.
                tombstones.forgetAll(lastId);
            }
        }
        event.setKeys(null);
    }

    private @Nullable Versions forget(int key, @Nullable KeyValue value) {
        Versions versions = indexes.get(key).remove(value);
        heapBytes -= versions == null ? 0 : VALUE_BYTES + versions.length();
        return versions;
    }

    /** Leaves one tombstone with this id for the values given, and has their events {@link #leave}. */
    void delete(List<@Nullable KeyValue> values, PublisherStamp stamp, long eventId, LongConsumer remove) {
        Map<String, byte[]> named = new LinkedHashMap<>();
        List<Versions> doomed = new ArrayList<>();
        for (int key = 0; key < values.size(); key++) {
            KeyValue value = values.get(key);
            if (value != null) {
                Versions versions = forget(key, value);
                named.put(keying.keys().get(key).name(), (versions == null ? value : versions).encoded());
                Optional.ofNullable(versions).ifPresent(doomed::add);
            }
        }
        tombstones.add(new Tombstones.Tombstone(eventId - 1, eventId, Conventions.deletion(named, stamp)));
        for (Versions versions : doomed) {
            while (versions.count() > 0) {
                remove.accept(versions.oldest());
            }
        }
    }

    /** Of all its keys together. */
    public long valueCount() {
        return indexes.stream().mapToLong(Map::size).sum();
    }

    long heapBytes() {
        return heapBytes + tombstones.heapBytes();
    }
}
