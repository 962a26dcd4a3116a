package io.trunkline.broker.internal.state;

import io.trunkline.broker.internal.state.StoreSettings.Kind;
import io.trunkline.broker.internal.state.StoreSettings.StoreType;
import io.trunkline.broker.internal.state.StoreSettings.WhenFull;
import io.trunkline.journal.internal.Changes;
import io.trunkline.journal.internal.Journal;
import io.trunkline.messaging.internal.message.Message;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionException;

/**
 * How a store lies in the journal. Space 0 has each store's definition under its key, led by the version of everything
 * that the store writes. Space {@code 16 * key} has its events, the next their attempts, and the next its id lease and
 * the ranges that a channel has delivered.
 */
public record StoreFormat(long key) {
    private static final int VERSION = 1;
    private static final long DEFINITIONS = 0;
    private static final int SPACES_PER_STORE = 16;
    private static final long LEASE = 1;
    private static final long CONSUMED = 2;
    private static final byte[] NOTHING = {};

    public long eventSpace() {
        return key * SPACES_PER_STORE;
    }

    private long attemptSpace() {
        return eventSpace() + 1;
    }

    private long noteSpace() {
        return eventSpace() + 2;
    }

    void putDefinition(StoreSettings settings, Changes changes) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            out.writeByte(VERSION);
            out.writeUTF(settings.name());
            out.writeUTF(settings.kind().name());
            out.writeUTF(settings.type().name());
            out.writeLong(settings.ttlMillis());
            out.writeLong(settings.capacity());
            out.writeUTF(settings.whenFull().name());
            out.writeUTF(settings.deadStore());
            out.writeInt(settings.deliveryLimit());
            out.writeBoolean(settings.autoCreated());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        changes.put(DEFINITIONS, key, NOTHING, bytes.toByteArray());
    }

    private static StoreSettings readDefinition(long key, byte[] bytes) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(bytes));
        int version = in.readUnsignedByte();
        if (version != VERSION) {
            throw new IOException("store " + key + " of the journal has format version " + version
                    + ", and this release reads version " + VERSION + "; use the release that wrote it");
        }
        return new StoreSettings(
                in.readUTF(),
                Kind.valueOf(in.readUTF()),
                StoreType.valueOf(in.readUTF()),
                in.readLong(),
                in.readLong(),
                WhenFull.valueOf(in.readUTF()),
                in.readUTF(),
                in.readInt(),
                in.readBoolean());
    }

    void putEvent(long id, long storedAtMillis, long expiresAtMillis, Message message, Changes changes) {
        changes.put(eventSpace(), id, longs(storedAtMillis, expiresAtMillis), message.bytes());
    }

    void removeEvent(long id, boolean withAttempts, Changes changes) {
        changes.remove(eventSpace(), id, id);
        if (withAttempts) {
            changes.remove(attemptSpace(), id, id);
        }
    }

    void putAttempts(long id, Attempts attempts, Changes changes) {
        changes.put(attemptSpace(), id, longs(attempts.deliveries(), attempts.failures(), attempts.losses()), NOTHING);
    }

    void putLease(long through, Changes changes) {
        changes.put(noteSpace(), LEASE, longs(through), NOTHING);
    }

    void putConsumed(long[] bounds, Changes changes) {
        changes.put(noteSpace(), CONSUMED, NOTHING, longs(bounds));
    }

    public void removeAll(Changes changes) {
        changes.remove(DEFINITIONS, key, key);
        for (long space = eventSpace(); space <= noteSpace(); space++) {
            changes.remove(space, 0, Long.MAX_VALUE);
        }
    }

    private static byte[] longs(long... values) {
        var out = ByteBuffer.allocate(values.length * Long.BYTES);
        for (long value : values) {
            out.putLong(value);
        }
        return out.array();
    }

    /** Every store of a journal that has just been opened. */
    public static List<StoreState> restoreAll(Journal journal) throws IOException {
        List<Long> keys = new ArrayList<>();
        journal.scan(DEFINITIONS, (key, head, size) -> keys.add(key));
        List<StoreState> states = new ArrayList<>();
        for (long key : keys) {
            var state = new StoreState(
                    key, readDefinition(key, read(journal, DEFINITIONS, key).orElseThrow()));
            state.format.restore(state, journal);
            states.add(state);
        }
        return states;
    }

    private void restore(StoreState state, Journal journal) throws IOException {
        journal.scan(eventSpace(), (id, head, size) -> state.restoreEvent(id, head.getLong(), head.getLong(), size));
        journal.scan(
                attemptSpace(),
                (id, head, size) -> state.restoreAttempts(
                        id, new Attempts((int) head.getLong(), (int) head.getLong(), (int) head.getLong())));
        journal.scan(noteSpace(), (id, head, size) -> {
            if (id == LEASE) {
                state.restoreLease(head.getLong());
            }
        });
        var bounds = ByteBuffer.wrap(read(journal, noteSpace(), CONSUMED).orElse(NOTHING));
        while (bounds.hasRemaining()) {
            state.consume(bounds.getLong(), bounds.getLong());
        }
    }

    private static Optional<byte[]> read(Journal journal, long space, long id) throws IOException {
        try {
            return journal.read(space, new long[] {id}).join().get(0);
        } catch (CompletionException e) {
            throw new IOException(Objects.requireNonNullElse(e.getCause(), e).getMessage(), e);
        }
    }
}
