package io.trunkline.broker.internal.state;

import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/** A journal's entries without its files, and a plain form of them in which any byte may change. */
final class MemoryJournal implements Journal {
    private final Map<Long, NavigableMap<Long, Changes.Put>> spaces = new TreeMap<>();

    /** An entry that is cut short is left out. */
    static MemoryJournal of(byte[] bytes) throws IOException {
        var journal = new MemoryJournal();
        var in = new DataInputStream(new ByteArrayInputStream(bytes));
        try {
            while (in.available() > 0) {
                journal.append(new Changes()
                        .put(
                                in.readLong() & Long.MAX_VALUE,
                                in.readLong() & Long.MAX_VALUE,
                                in.readNBytes(in.readUnsignedByte() % (HEAD_BYTES + 1)),
                                in.readNBytes(in.readUnsignedShort())));
            }
            return journal;
        } catch (EOFException cutShort) {
            return journal;
        }
    }

    byte[] toBytes() throws IOException {
        var bytes = new ByteArrayOutputStream();
        var out = new DataOutputStream(bytes);
        for (NavigableMap<Long, Changes.Put> space : spaces.values()) {
            for (Changes.Put entry : space.values()) {
                out.writeLong(entry.space);
                out.writeLong(entry.id);
                out.writeByte(entry.head.length);
                out.write(entry.head);
                out.writeShort(entry.body.length);
                out.write(entry.body);
            }
        }
        return bytes.toByteArray();
    }

    private NavigableMap<Long, Changes.Put> space(long number) {
        return spaces.computeIfAbsent(number, unused -> new TreeMap<>());
    }

    @Override
    public void append(Changes changes) {
        for (Changes.Change change : changes.list()) {
            if (change instanceof Changes.Put put) {
                space(put.space).put(put.id, put);
            } else if (change instanceof Changes.Remove remove) {
                space(remove.space()).keySet().removeIf(id -> id >= remove.first() && id <= remove.last());
            }
        }
    }

    @Override
    public CompletableFuture<Void> commit(Changes changes) {
        append(changes);
        return CompletableFuture.completedFuture(null);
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
        throw new IOException("a journal in memory has no files");
    }

    @Override
    public void close() {}
}
