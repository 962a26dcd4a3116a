package io.trunkline.cluster.simulation;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/** One leader's journal. Its changes reach the group's log, in order, when the simulation says so. */
final class TermJournal implements Journal {
    private record Proposal(List<Changes.Change> changes, CompletableFuture<Void> committed) {}

    private final List<Changes.Change> log;
    private final Map<Long, NavigableMap<Long, Changes.Put>> spaces = new HashMap<>();
    private final Deque<Proposal> proposed = new ArrayDeque<>();
    private final boolean prompt;
    private boolean hasMajority = true;
    private boolean ended;

    /** A {@code prompt} one commits every change at once. */
    TermJournal(List<Changes.Change> log, boolean prompt) {
        this.log = log;
        this.prompt = prompt;
        log.forEach(this::apply);
    }

    private void apply(Changes.Change change) {
        if (change instanceof Changes.Put put) {
            space(put.space).put(put.id, put);
        } else if (change instanceof Changes.Remove remove) {
            space(remove.space()).keySet().removeIf(id -> id >= remove.first() && id <= remove.last());
        }
    }

    private NavigableMap<Long, Changes.Put> space(long number) {
        return spaces.computeIfAbsent(number, unused -> new TreeMap<>());
    }

    /** Commits at most this many proposals, and tells the leader. */
    void replicate(int most) {
        for (int i = 0; i < most && hasMajority && !proposed.isEmpty(); i++) {
            Proposal next = proposed.remove();
            log.addAll(next.changes());
            next.committed().complete(null);
        }
    }

    /** Some of the proposals are committed, and the leader never hears of it. */
    void loseMajority(Random random) {
        hasMajority = false;
        proposed.stream().limit(random.nextInt(proposed.size() + 1)).forEach(it -> log.addAll(it.changes()));
    }

    /** The leader learns that it is deposed. */
    void end() {
        ended = true;
        proposed.forEach(it -> it.committed().completeExceptionally(new IOException("deposed")));
    }

    @Override
    public CompletableFuture<Void> commit(Changes changes) {
        if (ended) {
            return CompletableFuture.failedFuture(new IOException("deposed"));
        }
        var proposal = new Proposal(List.copyOf(changes.list()), new CompletableFuture<>());
        proposal.changes().forEach(this::apply);
        proposed.add(proposal);
        replicate(prompt ? 1 : 0);
        return proposal.committed();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void append(Changes changes) {
        commit(changes);
    }

    @Override
    public CompletableFuture<List<Optional<byte[]>>> read(long space, long[] ids) {
        return CompletableFuture.completedFuture(LongStream.of(ids)
                .mapToObj(id -> Optional.ofNullable(space(space).get(id)).map(entry -> entry.body))
                .toList());
    }

    @Override
    public void scan(long space, Visitor visitor) {
        space(space).forEach((id, entry) -> visitor.visit(id, ByteBuffer.wrap(entry.head), entry.body.length));
    }

    @Override
    public Optional<String> obstacle() {
        return Optional.empty();
    }

    @Override
    public Usage usage() {
        return new Usage(0, 0, 0, 0, 0);
    }

    @Override
    public void backup(Path directory) throws IOException {
        throw new IOException("a simulated journal has no files");
    }

    @Override
    public void close() {}
}
