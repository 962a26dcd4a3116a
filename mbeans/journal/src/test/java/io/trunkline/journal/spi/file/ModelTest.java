package io.trunkline.journal.spi.file;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.journal.internal.index.EntryIndex;
import io.trunkline.journal.internal.index.IndexSlice;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ModelTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6})
    void agreesWithTheModelThroughReopeningAndReclaiming(long seed) throws IOException {
        Random random = new Random(seed);
        Model model = new Model();
        int ids = seed % 3 == 0 ? 1500 : 30;
        // Odd seeds reclaim in the background all the time, even ones between changes.
        FileJournal.Options options =
                seed % 2 == 1 ? new FileJournal.Options(2048, 0, Duration.ofMillis(1)) : TestDisk.MANUAL;
        long reclaimed = 0;
        for (int life = 0; life < 6; life++) {
            try (FileJournal journal = FileJournal.open(directory, options, new TestDisk())) {
                assertThat(Model.contents(journal)).isEqualTo(model.contents());
                List<Runnable> checks = new ArrayList<>();
                for (int step = 0; step < 600; step++) {
                    Changes changes = model.apply(Model.randomChanges(random, ids, step % 97 == 0 ? 5000 : 100));
                    if (random.nextInt(4) == 0) {
                        journal.commit(changes).join();
                    } else {
                        journal.append(changes);
                    }
                    checks.add(readLater(journal, model, random, ids));
                    if (random.nextInt(60) == 0) {
                        journal.reclaim();
                        journal.reclaim();
                    }
                }
                checks.forEach(Runnable::run);
                reclaimed += journal.usage().reclaimedBytes();
                assertThat(journal.obstacle()).isEmpty();
            }
        }
        assertThat(reclaimed).isPositive();
        assertThat(JournalRepair.verify(directory).entries())
                .isEqualTo(model.contents().size());
    }

    /** Starts a read, and returns the check that it saw the changes before it and none after. */
    private static Runnable readLater(Journal journal, Model model, Random random, int idLimit) {
        long space = random.nextInt(Model.SPACES);
        long[] ids = random.longs(4, 0, idLimit).toArray();
        List<Optional<String>> expected = Arrays.stream(ids)
                .mapToObj(id -> Optional.ofNullable(model.space(space).get(id)))
                .map(value -> value.map(text -> text.substring(text.indexOf(':') + 1)))
                .toList();
        CompletableFuture<List<Optional<byte[]>>> read = journal.read(space, ids);
        return () -> assertThat(read.join().stream().map(body -> body.map(HexFormat.of()::formatHex)))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8})
    void indexAgreesWithASortedMap(long seed) {
        Random random = new Random(seed);
        Set<Long> live = new HashSet<>();
        EntryIndex index = new EntryIndex(
                (location, size) -> assertThat(live.remove(location)).isTrue());
        List<NavigableMap<Long, Long>> model = List.of(new TreeMap<>(), new TreeMap<>());
        long base = seed % 2 == 0 ? 0 : Long.MAX_VALUE - 5999;
        long location = 2;
        for (int step = 0; step < 300; step++) {
            int space = random.nextInt(2);
            int stride = List.of(1, 1, -1, 2, 7, -3).get(random.nextInt(6));
            int kind = random.nextInt(10);
            int at = random.nextInt(6000);
            for (int left = random.nextInt(900); left > 0 && at >= 0 && at < 6000; left--, at += stride) {
                long id = base + at;
                if (kind < 5) {
                    live.add(location);
                    index.put(space, id, location, (int) location);
                    model.get(space).put(id, location++);
                } else if (kind == 9 || random.nextInt(20) > 0) {
                    long last = kind == 9 ? base + Math.min(5999, at + 2 * left) : id;
                    index.remove(space, id, last);
                    model.get(space).subMap(id, true, last, true).clear();
                    left = kind == 9 ? 0 : left;
                }
            }
            long probe = base + random.nextInt(6000);
            assertThat(index.locate(space, probe)).isEqualTo(model.get(space).getOrDefault(probe, 0L));
            if (step % 10 == 9) {
                assertThat(walk(index)).isEqualTo(model);
                assertThat(live).hasSize(model.get(0).size() + model.get(1).size());
            }
        }
    }

    private static List<Map<Long, Long>> walk(EntryIndex index) {
        List<Map<Long, Long>> found = List.of(new TreeMap<>(), new TreeMap<>());
        for (IndexSlice slice = new IndexSlice(); index.advance(slice); ) {
            for (int i = 0; i < slice.count; i++) {
                boolean repeated = found.get((int) slice.space).put(slice.ids[i], slice.locations[i]) != null;
                assertThat(!repeated && slice.sizes[i] == slice.locations[i]).isTrue();
            }
        }
        return found;
    }
}
