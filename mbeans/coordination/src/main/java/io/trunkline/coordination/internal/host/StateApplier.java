package io.trunkline.coordination.internal.host;

import com.google.protobuf.CodedInputStream;
import io.trunkline.coordination.internal.wire.CoordinationProto.LogReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.OrderedEntry;
import io.trunkline.coordination.internal.wire.CoordinationProto.RecordBatch;
import io.trunkline.mux.spi.ordered.OrderedState;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Runs the application's callbacks for one host, in the order of the calls, on the application's executor. No call blocks. */
final class StateApplier {
    /** Hears what has been done, on the application's executor. */
    interface Observer {
        /** The waiters of one of the host's own entries. */
        List<SendQueue.ResultWaiter> waitersOf(OrderedEntry entry);

        void applied(long index, OrderedEntry entry);

        void installed(LogReply.Offer offer);

        void failed(String reason, Throwable cause);
    }

    private final OrderedState state;
    private final Path spool;
    private final Observer observer;
    private final AtomicLong installs = new AtomicLong();

    private volatile boolean retired;
    private volatile boolean stopped;

    /** What the state has. It belongs to the application's executor. */
    private long index;

    StateApplier(OrderedState state, Path spool, Observer observer) {
        this.state = state;
        this.spool = spool;
        this.observer = observer;
    }

    void apply(LogReply.Entries entries) {
        state.executor().execute(() -> {
            for (int i = 0; i < entries.getEntriesCount() && !stopped; i++) {
                index = entries.getFirstIndex() + i;
                try {
                    apply(entries.getEntries(i));
                } catch (Exception | Error e) {
                    observer.failed(
                            "it could not apply entry " + index + " of its log (" + e
                                    + "), and would differ from the other"
                                    + " hosts if it went on; correct it and deploy it again, or use 'trunkline state forget'",
                            e);
                }
            }
        });
    }

    private void apply(OrderedEntry entry) throws Exception {
        CodedInputStream in = entry.getBody().newCodedInput();
        in.enableAliasing(true);
        RecordBatch batch = RecordBatch.parseFrom(in);
        var results = new BatchResults(observer.waitersOf(entry));
        if (!batch.getRecords().isEmpty()) {
            state.apply(batch.getOrigin().toByteArray(), batch.getRecords().toByteArray(), results);
        }
        if (!stopped) {
            results.finish();
            observer.applied(index, entry);
        }
    }

    private final class BatchResults implements OrderedState.Results {
        private final List<SendQueue.ResultWaiter> waiters;
        private int nextWaiter;
        private int place;

        BatchResults(List<SendQueue.ResultWaiter> waiters) {
            this.waiters = waiters;
        }

        @Override
        public boolean applied(@Nullable Object result) {
            while (nextWaiter < waiters.size() && waiters.get(nextWaiter).place() == SendQueue.BARRIER) {
                nextWaiter++;
            }
            if (nextWaiter < waiters.size() && waiters.get(nextWaiter).place() == place) {
                waiters.get(nextWaiter++).result().complete(result);
            }
            place++;
            return !stopped;
        }

        /** A barrier waits for the whole batch, which may have records that its caller sent before. */
        void finish() {
            for (SendQueue.ResultWaiter waiter : waiters) {
                if (waiter.place() == SendQueue.BARRIER) {
                    waiter.result().complete(null);
                }
            }
        }
    }

    /** Takes over the file. */
    void install(LogReply.Offer offer, SnapshotFile file) {
        state.executor().execute(() -> {
            try (file) {
                if (!stopped) {
                    state.setState(file.input());
                    index = offer.getSnapshot().getIndex();
                    installs.incrementAndGet();
                    observer.installed(offer);
                }
            } catch (Exception | Error e) {
                observer.failed(
                        "its setState failed (" + e
                                + "); correct it and deploy it again, or use 'trunkline state forget'",
                        e);
            }
        });
    }

    void supply(SnapshotSender sender) {
        state.executor().execute(() -> {
            try {
                if (retired) {
                    sender.decline();
                } else {
                    write(new SnapshotFile(spool), sender);
                }
            } catch (IOException e) {
                sender.fail(e);
            }
        });
    }

    private void write(SnapshotFile file, SnapshotSender sender) throws IOException {
        Throwable thrown = null;
        try (OutputStream out = file.output()) {
            state.getState(out);
        } catch (Exception | Error e) {
            thrown = e;
        }
        // The application may have begun to clear its state meanwhile.
        if (thrown == null && !retired && file.isWritten()) {

            sender.begin(file, index);
            return;
        }
        file.close();
        file.requireWritten();
        sender.decline();
        if (thrown != null && !retired) {
            observer.failed("it could not supply its state (" + thrown + ")", thrown);
        }
    }

    long installs() {
        return installs.get();
    }

    void retire() {
        retired = true;
    }

    void stop() {
        retired = true;
        stopped = true;
    }
}
