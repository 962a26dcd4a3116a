package io.trunkline.it.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.broker.internal.state.StoreRestorer;
import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.journal.spi.Journal;
import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.messaging.spi.message.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** The events in one node's own journal, by store and id. */
record Replica(String name, Map<String, SortedMap<Long, Stored>> stores) {
    /** The checksum covers the whole entry, with the times and annotations that the broker has added. */
    record Stored(Event event, long checksum, String deadReason) {
        Stored(Event event, long checksum) {
            this(event, checksum, "");
        }
    }

    /** Reads a copy, since opening a journal mends what a crash has torn, and the node must do that itself. */
    static Replica read(String name, Path directory) throws IOException {
        Path copy = Files.createTempDirectory("replica-");
        try {
            try (Stream<Path> files = Files.list(directory)) {
                for (Path file : files.toList()) {
                    Files.copy(file, copy.resolve(file.getFileName()));
                }
            }
            Map<String, SortedMap<Long, Stored>> stores = new TreeMap<>();
            try (Journal journal = FileJournal.open(copy)) {
                for (StoreState state : StoreRestorer.restoreAll(journal, false)) {
                    if (!state.settings().name().toString().startsWith(Load.BALLAST)) {
                        stores.put(state.settings().name().toString(), events(journal, state.format.eventSpace()));
                    }
                }
            }
            return new Replica(name, stores);
        } finally {
            Node.delete(copy);
        }
    }

    private static SortedMap<Long, Stored> events(Journal journal, long space) throws IOException {
        Map<Long, CRC32C> sums = new LinkedHashMap<>();
        journal.scan(space, (id, head, size) -> sums.computeIfAbsent(id, unused -> new CRC32C())
                .update(head));
        long[] ids = sums.keySet().stream().mapToLong(Long::longValue).toArray();
        List<Optional<byte[]>> bodies = journal.read(space, ids).join();
        SortedMap<Long, Stored> events = new TreeMap<>();
        for (int i = 0; i < ids.length; i++) {
            byte[] body = bodies.get(i).orElseThrow();
            CRC32C sum = sums.get(ids[i]);
            sum.update(body);
            Object reason = Message.parse(body).annotation(Consumer.DEAD_REASON.getBytes(UTF_8));
            events.put(ids[i], new Stored(Event.in(body), sum.getValue(), Objects.toString(reason, "")));
        }
        return events;
    }

    SortedMap<Long, Stored> events(String store) {
        return stores.getOrDefault(store, Collections.emptySortedMap());
    }
}
