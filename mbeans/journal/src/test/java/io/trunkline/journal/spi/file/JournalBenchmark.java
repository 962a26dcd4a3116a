package io.trunkline.journal.spi.file;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/**
 * Measures the journal alone. It takes a new directory, on a disk with 3 GB free.
 *
 * <pre>
 * mvn -pl mbeans/journal -am test-compile
 * java -Xmx256m -cp mbeans/base/target/classes:mbeans/journal/target/classes:mbeans/journal/target/test-classes \
 *     io.trunkline.journal.spi.file.JournalBenchmark target/journal-benchmark
 * </pre>
 *
 * <p>These figures are from a single run on the machine of docs/performance.md. The reads come from the page cache, and
 * CPU is that of the whole process.
 *
 * <pre>
 * Work on 2 million entries of 1 KB               Entries a second   CPU each
 * Store, a synced commit each, 4,000 in flight             239,000     2.5 µs
 * Open and scan                                            761,000     1.5 µs
 * Read and remove, 500 at a time                         1,709,000     0.9 µs
 * Store 2,000 more, waiting for each sync                    3,900     115 µs
 * </pre>
 *
 * <p>The 2.2 GB are free again 1.6 s after the last removal. The index takes 12.3 bytes of heap for an entry among
 * consecutive ids, 20.4 among scattered ones, and 146 for a space with one entry. A removed entry keeps its slot until
 * two fifths of its page of 512 are gone. Scattered removals can therefore raise the figure for each live entry by up
 * to two thirds.
 */
final class JournalBenchmark {
    private static final int EVENTS = 2_000_000;
    private static final int IN_FLIGHT = 4000;
    private static final byte[] HEAD = new byte[24];

    private long startNanos;
    private Duration startCpu = Duration.ZERO;

    public static void main(String[] arguments) throws Exception {
        Path directory = Path.of(arguments[0]);
        if (Files.exists(directory)) {
            throw new IOException(directory + " exists; name a new directory");
        }
        new JournalBenchmark().run(directory);
    }

    private void run(Path directory) throws Exception {
        try (FileJournal journal = FileJournal.open(directory)) {
            long heap = heapBytes();
            start();
            store(journal, 1, EVENTS, 1, new byte[1024]);
            report("store 1 KB, a commit each", EVENTS);
            System.out.printf("heap, consecutive ids: %.1f bytes an entry%n", (heapBytes() - heap) / (double) EVENTS);
        }
        start();
        try (FileJournal journal = FileJournal.open(directory)) {
            journal.scan(1, (id, head, bodyBytes) -> {});
            report("open and scan", EVENTS);
            start();
            for (long first = 0; first < EVENTS; first += 500) {
                journal.read(1, LongStream.range(first, first + 500).toArray()).join();
                journal.append(new Changes().remove(1, Math.max(1, first), first + 499));
            }
            report("read and remove, 500 at a time", EVENTS);
            for (int waits = 0; waits < 300 && journal.usage().fileBytes() > 2 << 20; waits++) {
                Thread.sleep(100);
            }
            System.out.printf("%.1f s after the drain: %s%n", (System.nanoTime() - startNanos) / 1e9, journal.usage());
            start();
            for (int id = 0; id < 2000; id++) {
                journal.commit(new Changes().put(2, id, HEAD, new byte[1024])).join();
            }
            report("store 1 KB, one at a time", 2000);
            measureSparseHeap(journal);
        }
    }

    private static void measureSparseHeap(FileJournal journal) {
        long heap = heapBytes();
        store(journal, 3, 500_000, 1000, new byte[0]);
        System.out.printf("heap, scattered ids: %.1f bytes an entry%n", (heapBytes() - heap) / 500_000.0);
        heap = heapBytes();
        for (int space = 10; space < 50_010; space++) {
            journal.append(new Changes().put(space, 1, HEAD, HEAD));
        }
        journal.commit(new Changes()).join();
        System.out.printf("heap, a space of one entry: %.1f bytes%n", (heapBytes() - heap) / 50_000.0);
    }

    private static void store(Journal journal, long space, int count, long stride, byte[] body) {
        Deque<CompletableFuture<Void>> pending = new ArrayDeque<>();
        for (long i = 0; i < count; i++) {
            pending.add(journal.commit(new Changes().put(space, i * stride, HEAD, body)));
            if (pending.size() == IN_FLIGHT) {
                pending.remove().join();
            }
        }
        pending.forEach(CompletableFuture::join);
    }

    private void start() {
        startNanos = System.nanoTime();
        startCpu = cpu();
    }

    private void report(String work, int events) {
        double perSecond = events * 1e9 / (System.nanoTime() - startNanos);
        double micros = cpu().minus(startCpu).toNanos() / 1e3 / events;
        System.out.printf("%s: %.0f a second, %.2f microseconds of CPU each%n", work, perSecond, micros);
        start();
    }

    private static Duration cpu() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }

    private static long heapBytes() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }
}
