package io.trunkline.broker;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;

/** A journal whose commits a test can hold back or fail, and whose disk it can declare full. */
final class SwitchedJournal implements Journal {
    volatile String obstacle;
    volatile boolean failing;

    /** Makes the next commit throw, as a bug in a turn would. */
    final AtomicBoolean throwsOnce = new AtomicBoolean();

    final AtomicLong commits = new AtomicLong();
    final AtomicLong entriesRead = new AtomicLong();
    private final Journal real;
    private volatile CompletableFuture<Void> gate = CompletableFuture.completedFuture(null);

    private volatile CompletableFuture<Void> readGate = CompletableFuture.completedFuture(null);

    SwitchedJournal(Journal real) {
        this.real = real;
    }

    void hold() {
        gate = new CompletableFuture<>();
    }

    void holdReads() {
        readGate = new CompletableFuture<>();
    }

    void release() {
        readGate.complete(null);
        gate.complete(null);
    }

    @Override
    public CompletableFuture<Void> commit(Changes changes) {
        commits.incrementAndGet();
        if (throwsOnce.getAndSet(false)) {
            throw new IllegalArgumentException("a bug");
        }
        CompletableFuture<Void> written = real.commit(changes);
        return failing
                ? CompletableFuture.failedFuture(new IOException("the sync failed"))
                : CompletableFuture.allOf(written, gate);
    }

    @Override
    public void append(Changes changes) {
        real.append(changes);
    }

    @Override
    public CompletableFuture<List<Optional<byte[]>>> read(long space, long[] ids) {
        entriesRead.addAndGet(ids.length);
        return real.read(space, ids).thenCombine(readGate, (bodies, unused) -> bodies);
    }

    @Override
    public void scan(long space, Visitor visitor) throws IOException {
        real.scan(space, visitor);
    }

    @Override
    public Optional<String> obstacle() {
        return Optional.ofNullable(obstacle);
    }

    @Override
    public Usage usage() {
        return real.usage();
    }

    @Override
    public void backup(Path directory) throws IOException {
        real.backup(directory);
    }

    @Override
    public void close() throws IOException {
        real.close();
    }
}
