package io.trunkline.mux.cluster;

import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import io.trunkline.mux.spi.ordered.LogRecord;
import io.trunkline.mux.spi.ordered.OrderedLog;
import io.trunkline.mux.spi.ordered.OrderedLogs;
import io.trunkline.mux.spi.ordered.OrderedState;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jgroups.util.ByteArrayDataOutputStream;

/** Logs in memory, which commit at once and are never shortened. */
final class MemoryLogs implements OrderedLogs {
    /** A barrier has no records. */
    record Entry(Host sender, byte[] origin, byte[] records, CompletableFuture<Object> outcome) {}

    private static final class Log {
        final List<Entry> entries = new ArrayList<>();
        byte[] initialState;
    }

    final List<Host> hosts = new CopyOnWriteArrayList<>();

    /** While it is set, writes are refused with it, and hosts apply nothing. */
    private volatile String outage = "";

    private final Map<String, Log> logs = new ConcurrentHashMap<>();

    Member serve(Member member) {
        member.factory.provideOrderedLogs(() -> Optional.of(this));
        return member;
    }

    void setOutage(String reason) {
        outage = reason;
        hosts.forEach(Host::wake);
    }

    synchronized List<Entry> entries(String id) {
        return List.copyOf(logs.get(id).entries);
    }

    synchronized void add(String id, Entry entry) {
        logs.get(id).entries.add(entry);
        hosts.forEach(Host::wake);
    }

    @Override
    public synchronized OrderedLog open(String stack, String id, boolean hasState, byte[] origin, OrderedState state) {
        var host = new Host(id, logs.computeIfAbsent(id, unused -> new Log()), hasState, origin, state);
        hosts.add(host);
        host.wake();
        return host;
    }

    final class Host implements OrderedLog {
        volatile boolean retired;
        volatile boolean ended;
        private final String id;
        private final Log log;
        private final OrderedState state;
        private final CountDownLatch settled = new CountDownLatch(1);
        private volatile byte[] origin;
        private volatile int applied;
        private final boolean hasState;
        private boolean needsState;

        Host(String id, Log log, boolean hasState, byte[] origin, OrderedState state) {
            this.id = id;
            this.log = log;
            this.origin = origin;
            this.state = state;
            this.hasState = hasState;
            needsState = hasState;
            applied = hasState ? 0 : log.entries.size();
        }

        private void wake() {
            state.executor().execute(() -> {
                try {
                    if (!ended && outage.isEmpty()) {
                        catchUp();
                    }
                } catch (Exception | Error e) {
                    close();
                    state.stopped(e.toString());
                }
            });
        }

        private void catchUp() throws Exception {
            if (!hasState && log.initialState != null) {
                throw new IllegalStateException("the log has a state, and this host has none");
            }
            if (needsState) {
                synchronized (log) {
                    if (log.initialState == null) {
                        var out = new ByteArrayOutputStream();
                        state.getState(out);
                        log.initialState = out.toByteArray();
                    }
                }
                state.setState(new ByteArrayInputStream(log.initialState));
                needsState = false;
            }
            for (List<Entry> entries = entries(id); applied < entries.size() && !ended; ) {
                Entry entry = entries.get(applied);
                if (entry.records().length == 0) {
                    applied(entry, null);
                } else {
                    state.apply(entry.origin(), entry.records(), result -> applied(entry, result));
                }
            }
            settled.countDown();
        }

        private boolean applied(Entry entry, Object result) {
            applied++;
            if (entry.sender() == this) {
                entry.outcome().complete(result);
            }
            return !ended;
        }

        @Override
        public void setOrigin(byte[] next) {
            origin = next;
        }

        @Override
        public void append(LogRecord record) {
            submit(record);
        }

        @Override
        public CompletableFuture<Object> submit(LogRecord record) {
            var out = new ByteArrayDataOutputStream(record.size());
            record.writeTo(out);
            return write(Arrays.copyOf(out.buffer(), record.size()));
        }

        @Override
        public CompletableFuture<Object> barrier() {
            return write(new byte[0]);
        }

        private CompletableFuture<Object> write(byte[] records) {
            if (ended || !outage.isEmpty()) {
                throw new WriteRefusedException(ended ? "the host has ended" : outage);
            }
            var outcome = new CompletableFuture<Object>();
            add(id, new Entry(this, origin, records, outcome));
            return outcome;
        }

        @Override
        public boolean isReady() {
            return settled.getCount() == 0 && !ended;
        }

        @Override
        public boolean awaitReady(Duration timeout) throws InterruptedException {
            return settled.await(timeout.toNanos(), TimeUnit.NANOSECONDS) && isReady();
        }

        @Override
        public void awaitJoined() {
            // The host is known from its opening.
        }

        @Override
        public String problem() {
            return outage;
        }

        @Override
        public Progress progress() {
            return new Progress(applied, 0, 0);
        }

        @Override
        public void retire() {
            retired = true;
        }

        @Override
        public void close() {
            ended = true;
            settled.countDown();
            entries(id).stream().filter(entry -> entry.sender() == this).forEach(entry -> entry.outcome()
                    .completeExceptionally(new UnknownOutcomeException("the host has ended")));
        }
    }
}
