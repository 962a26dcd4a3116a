package io.trunkline.coordination.internal.leader;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;

/**
 * A Raft group as coordination sees it, on a clock that the test steps. Only the latest leader commits. A deposed one goes on running,
 * and never hears that it is deposed.
 */
final class SimulatedVoters {
    private record StoredRecord(byte[] head, byte[] body) {}

    private record Proposal(Changes changes, long proposedNanos, CompletableFuture<Void> done) {}

    final List<SimulatedTerm> terms = new ArrayList<>();

    private final Map<Long, TreeMap<Long, StoredRecord>> spaces = new HashMap<>();
    private final LongSupplier clockNanos;
    private long lastProposedNanos;

    SimulatedVoters(LongSupplier clockNanos) {
        this.clockNanos = clockNanos;
    }

    SimulatedTerm latest() {
        return terms.get(terms.size() - 1);
    }

    /** Some of the old leader's proposals survive without its knowledge. The new one inherits the earliest time that Raft allows. */
    void elect(int survivors) throws IOException {
        if (!terms.isEmpty()) {
            latest().proposals.stream().limit(survivors).forEach(this::store);
        }
        var term = new SimulatedTerm();
        term.leader =
                new CoordinationLeader("L" + terms.size(), term, term.tasks::add, term.tasks::add, clockNanos, 1 << 20);
        term.leader.open(lastProposedNanos);
        terms.add(term);
    }

    void commitNext() {
        Proposal next = latest().proposals.poll();
        if (next != null) {
            store(next);
            next.done().complete(null);
        }
    }

    private void store(Proposal proposal) {
        lastProposedNanos = proposal.proposedNanos();
        for (Changes.Change change : proposal.changes().list()) {
            if (change instanceof Changes.Put put) {
                space(put.space).put(put.id, new StoredRecord(put.head, put.body));
            } else if (change instanceof Changes.Remove remove) {
                space(remove.space())
                        .subMap(remove.first(), true, remove.last(), true)
                        .clear();
            }
        }
    }

    private TreeMap<Long, StoredRecord> space(long number) {
        return spaces.computeIfAbsent(number, unused -> new TreeMap<>());
    }

    final class SimulatedTerm implements Journal {
        final Deque<Runnable> tasks = new ArrayDeque<>();
        CoordinationLeader leader;

        private final Deque<Proposal> proposals = new ArrayDeque<>();

        @Override
        public CompletableFuture<Void> commit(Changes changes) {
            proposals.add(new Proposal(changes, clockNanos.getAsLong(), new CompletableFuture<>()));
            return proposals.getLast().done();
        }

        @Override
        public void append(Changes changes) {
            commit(changes);
        }

        @Override
        public CompletableFuture<List<Optional<byte[]>>> read(long space, long[] ids) {
            return CompletableFuture.completedFuture(Arrays.stream(ids)
                    .mapToObj(id -> Optional.ofNullable(space(space).get(id)).map(StoredRecord::body))
                    .toList());
        }

        @Override
        public void scan(long space, Journal.Visitor visitor) {
            space(space).forEach((id, found) -> visitor.visit(id, ByteBuffer.wrap(found.head()), found.body().length));
        }

        @Override
        public Optional<String> obstacle() {
            return Optional.empty();
        }

        @Override
        public Journal.Usage usage() {
            throw new UnsupportedOperationException();
        }

        @Override
        public void backup(Path directory) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void close() {}
    }
}
