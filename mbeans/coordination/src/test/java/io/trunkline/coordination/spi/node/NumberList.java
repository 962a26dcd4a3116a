package io.trunkline.coordination.spi.node;

import io.trunkline.base.spi.threads.SerialExecutor;
import io.trunkline.mux.spi.ordered.LogRecord;
import io.trunkline.mux.spi.ordered.OrderedLog;
import io.trunkline.mux.spi.ordered.OrderedState;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jgroups.util.ByteArrayDataOutputStream;

/** An ordered service whose state is the numbers that it has been sent. A record's result is its place in that list. */
final class NumberList implements OrderedState {
    static final long POISON = -1;

    /** Lengthens the log, and not the state. */
    static final long FILLER = -2;

    final List<Long> numbers = Collections.synchronizedList(new ArrayList<>());
    final CompletableFuture<String> stopped = new CompletableFuture<>();
    final OrderedLog log;
    volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

    private final SerialExecutor executor = new SerialExecutor(task -> new Thread(task).start());

    record NumberRecord(long value) implements LogRecord {
        @Override
        public int size() {
            return Long.BYTES;
        }

        @Override
        public void writeTo(ByteArrayDataOutputStream out) {
            out.writeLong(value);
        }
    }

    NumberList(TestVoters voters, String node, String id, boolean hasState, Long... initial) {
        numbers.addAll(List.of(initial));
        log = voters.get(node).coordination().open("tcp", id, hasState, new byte[] {1}, this);
    }

    Object call(long value) throws InterruptedException {
        return log.submit(new NumberRecord(value)).join();
    }

    List<Long> read() throws InterruptedException {
        log.barrier().join();
        return List.copyOf(numbers);
    }

    @Override
    public Executor executor() {
        return executor;
    }

    @Override
    public boolean isCallback() {
        return executor.isCurrentThread();
    }

    @Override
    public void apply(byte[] origin, byte[] records, Results results) {
        gate.join();
        for (ByteBuffer in = ByteBuffer.wrap(records); in.hasRemaining(); ) {
            long value = in.getLong();
            if (value == POISON) {
                throw new IllegalStateException("poison");
            }
            if (value != FILLER) {
                numbers.add(value);
            }
            results.applied(numbers.size());
        }
    }

    @Override
    public void getState(OutputStream out) throws IOException {
        try (var data = new DataOutputStream(out)) {
            for (long number : numbers) {
                data.writeLong(number);
            }
        }
    }

    @Override
    public void setState(InputStream in) throws IOException {
        numbers.clear();
        for (ByteBuffer all = ByteBuffer.wrap(in.readAllBytes()); all.hasRemaining(); ) {
            numbers.add(all.getLong());
        }
    }

    @Override
    public void stopped(String reason) {
        stopped.complete(reason);
    }
}
