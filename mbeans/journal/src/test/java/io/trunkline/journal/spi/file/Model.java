package io.trunkline.journal.spi.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;

/** What a journal should hold, kept in the simplest way. A value is its head and body in hex. */
public final class Model {
    static final int SPACES = 4;

    private final NavigableMap<Long, NavigableMap<Long, String>> spaces = new TreeMap<>();

    public Changes apply(Changes changes) {
        for (Changes.Change change : changes.list()) {
            if (change instanceof Changes.Put put) {
                space(put.space).put(put.id, value(put.head, put.body));
            } else if (change instanceof Changes.Remove remove) {
                space(remove.space())
                        .subMap(remove.first(), true, remove.last(), true)
                        .clear();
            }
        }
        return changes;
    }

    public NavigableMap<Long, String> space(long space) {
        return spaces.computeIfAbsent(space, unused -> new TreeMap<>());
    }

    public Map<String, String> contents() {
        Map<String, String> contents = new TreeMap<>();
        spaces.forEach((space, entries) -> entries.forEach((id, value) -> contents.put(space + "/" + id, value)));
        return contents;
    }

    public static Map<String, String> contents(Journal journal) throws IOException {
        Map<String, String> contents = new TreeMap<>();
        for (long space = 0; space < SPACES; space++) {
            Map<Long, byte[]> heads = new LinkedHashMap<>();
            List<Integer> lengths = new ArrayList<>();
            journal.scan(space, (id, head, bodyBytes) -> {
                byte[] copy = new byte[head.remaining()];
                head.get(copy);
                heads.put(id, copy);
                lengths.add(bodyBytes);
            });
            long[] ids = heads.keySet().stream().mapToLong(id -> id).toArray();
            assertThat(ids).isSorted().hasSameSizeAs(lengths);
            List<Optional<byte[]>> bodies = journal.read(space, ids).join();
            for (int i = 0; i < ids.length; i++) {
                byte[] body = bodies.get(i).orElseThrow();
                assertThat(body.length).isEqualTo(lengths.get(i));
                contents.put(space + "/" + ids[i], value(heads.get(ids[i]), body));
            }
        }
        return contents;
    }

    private static String value(byte[] head, byte[] body) {
        return HexFormat.of().formatHex(head) + ":" + HexFormat.of().formatHex(body);
    }

    /** A few puts, replacements and removals among the first ids of each space. */
    static Changes randomChanges(Random random, int ids, int bodyBytes) {
        Changes changes = new Changes();
        for (int left = 1 + random.nextInt(3); left > 0; left--) {
            long space = random.nextInt(SPACES);
            long id = random.nextInt(ids);
            int kind = random.nextInt(100);
            if (kind < 65) {
                int headBytes = kind == 0 ? Journal.HEAD_BYTES : random.nextInt(4);
                changes.put(space, id, bytes(random, headBytes), bytes(random, random.nextInt(bodyBytes)));
            } else if (kind < 99) {
                changes.remove(space, id, id + random.nextInt(3));
            } else {
                changes.remove(space, 0, Long.MAX_VALUE);
            }
        }
        return changes;
    }

    static byte[] bytes(Random random, int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }
}
