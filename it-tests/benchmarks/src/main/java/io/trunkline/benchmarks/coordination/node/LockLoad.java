package io.trunkline.benchmarks.coordination.node;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * One node's threads that lock and unlock. A holder writes its token and counts its hold in a file that all nodes map,
 * with no protection but the lock.
 */
public final class LockLoad {
    public static final int LOCKS = 100;

    /** A lock whose locking returns the fencing token. */
    public record TokenLock(LongSupplier lock, Runnable unlock) {}

    private final Function<String, TokenLock> opener;
    private final Map<Integer, TokenLock> locks = new HashMap<>();
    private final LongBuffer tokens;
    private final LongBuffer holds;
    private final ExecutorService threads = Executors.newCachedThreadPool(task -> {
        var thread = new Thread(task, "benchmark-lock");
        thread.setDaemon(true);
        return thread;
    });

    public LockLoad(Path shared, Function<String, TokenLock> opener) throws IOException {
        this.opener = opener;
        tokens = map(shared.resolve("tokens"));
        holds = map(shared.resolve("holds"));
    }

    private static LongBuffer map(Path file) throws IOException {
        try (var channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, (long) LOCKS * Long.BYTES)
                    .asLongBuffer();
        }
    }

    public void addTo(RequestServer server) {
        server.on(Request.LOCK, given -> run(given[0], (int) given[1], (int) given[2]));
        server.on(Request.HOLDS, none ->
                new long[] {IntStream.range(0, LOCKS).mapToLong(holds::get).sum()});
    }

    long[] run(long millis, int first, int count) throws InterruptedException, ExecutionException {
        long endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        List<Callable<LongStream>> tasks = new ArrayList<>();
        IntStream.range(first, first + count).forEach(number -> {
            TokenLock lock = locks.computeIfAbsent(number, unused -> opener.apply("benchmark-" + number));
            tasks.add(() -> lockAndUnlock(lock, number, endNanos));
        });
        LongStream.Builder nanos = LongStream.builder();
        for (Future<LongStream> thread : threads.invokeAll(tasks)) {
            thread.get().forEach(nanos);
        }
        return Latencies.summary(nanos.build());
    }

    private LongStream lockAndUnlock(TokenLock lock, int number, long endNanos) {
        LongStream.Builder nanos = LongStream.builder();
        do {
            long startNanos = System.nanoTime();
            long token = lock.lock.getAsLong();
            try {
                if (token <= tokens.get(number)) {
                    throw new IllegalStateException(
                            "lock " + number + " gave the token " + token + " after " + tokens.get(number));
                }
                tokens.put(number, token);
                holds.put(number, holds.get(number) + 1);
            } finally {
                lock.unlock.run();
            }
            nanos.add(System.nanoTime() - startNanos);
        } while (System.nanoTime() - endNanos < 0);
        return nanos.build();
    }
}
