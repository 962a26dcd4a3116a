package io.trunkline.broker.internal.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.broker.spi.model.Keying;
import io.trunkline.broker.spi.model.RedeliveryDelay;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.model.StoreSettings.StoreType;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.selector.Selector;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * How a store lies in the journal. Space 0 has each store's definition under its key, led by the version of everything
 * that the store writes. Space {@code 16 * key} has its events, the next their attempts, the next its notes, and the next
 * its durable subscriptions. Each of those has a space of its own above 2^62, with an entry for each event that it waits
 * for. {@code DeliveryWatermarks} is among the notes. The three spaces after the subscriptions' have {@code DeduplicationIndex}, a clustered store's
 * {@code PublisherLinks}, and the bodies that are paged out, which a start removes. A clustered store also writes its
 * subscriptions that are not durable.
 *
 * <p>Version 2 had no bound in bytes, redelivery delay or count of retries, and other entries for resends, which are
 * removed. Version 1 also had no keys, traits, reset point or subscriptions.
 *
 * <p>Spaces 1 to 3 have users and lists, 4 to 6 a voter's commit outcomes, position and highest key, and 14 and 15 what
 * this node knows of other nodes' stores. The voters' coordination has 7 to 9, and those from 2^61 up to 2^62.
 */
public record StoreFormat(long key) {
    public static final int VERSION = 3;
    public static final long DEFINITIONS = 0;

    // The notes.
    public static final long LEASE = 1;
    public static final long CONSUMED = 2;
    public static final long RESET_POINT = 3;
    public static final long FIRST_HANDED = 16;

    private static final long LAST_KEY = 6;
    private static final int SPACES_PER_STORE = 16;
    private static final long REFERENCES = 1L << 62;
    private static final int SUBSCRIPTION_BITS = 16;
    private static final int USUAL_HEAD_BYTES = 2 * Long.BYTES;
    public static final byte[] NOTHING = {};

    /** An event without its body. Its subjects are in the body alone. */
    public record Head(
            long id,
            int size,
            long storedAtMillis,
            long expiresAtMillis,
            int priority,
            long deliverAtMillis,
            boolean addressed) {}

    /** Writes an entry's body. */
    public interface Writer {
        void write(DataOutputStream out) throws IOException;
    }

    public long eventSpace() {
        return key * SPACES_PER_STORE;
    }

    public long attemptSpace() {
        return eventSpace() + 1;
    }

    public long noteSpace() {
        return eventSpace() + 2;
    }

    public long subscriptionSpace() {
        return eventSpace() + 3;
    }

    public long resendSpace() {
        return eventSpace() + 4;
    }

    public long linkSpace() {
        return eventSpace() + 5;
    }

    public long pageSpace() {
        return eventSpace() + 6;
    }

    public long referenceSpace(int subscription) {
        return REFERENCES + (key << SUBSCRIPTION_BITS) + subscription;
    }

    public void putDefinition(StoreSettings settings, Changes changes) {
        changes.put(DEFINITIONS, key, NOTHING, bytes(out -> {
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
            out.writeInt(settings.keying().keys().size());
            for (Keying.Key each : settings.keying().keys()) {
                out.writeUTF(each.name());
                out.writeInt(each.depth());
            }
            out.writeBoolean(settings.keying().merge());
            out.writeLong(settings.maxBytes());
            out.writeLong(settings.redeliveryDelay().minMillis());
            out.writeLong(settings.redeliveryDelay().maxMillis());
        }));
    }

    public StoreSettings readDefinition(byte[] bytes) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(bytes));
        int version = in.readUnsignedByte();
        if (version < 1 || version > VERSION) {
            throw new IOException("store " + key + " of the journal has format version " + version
                    + ", and this release reads versions 1 to " + VERSION + "; use the release that wrote it");
        }
        String name = in.readUTF();
        Kind kind = Kind.valueOf(in.readUTF());
        StoreType type = StoreType.valueOf(in.readUTF());
        long ttlMillis = in.readLong();
        long capacity = in.readLong();
        WhenFull whenFull = WhenFull.valueOf(in.readUTF());
        String deadStore = in.readUTF();
        int deliveryLimit = in.readInt();
        boolean autoCreated = in.readBoolean();
        Keying keying = version < 2 ? Keying.NONE : readKeying(in);
        long maxBytes = version < 3 ? 0 : in.readLong();
        RedeliveryDelay delay =
                version < 3 ? RedeliveryDelay.DEFAULT : new RedeliveryDelay(in.readLong(), in.readLong());
        return new StoreSettings(
                name,
                kind,
                type,
                ttlMillis,
                capacity,
                maxBytes,
                whenFull,
                deadStore,
                deliveryLimit,
                delay,
                autoCreated,
                keying,
                null);
    }

    private static Keying readKeying(DataInputStream in) throws IOException {
        List<Keying.Key> keys = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            keys.add(new Keying.Key(in.readUTF(), in.readInt()));
        }
        return new Keying(keys, in.readBoolean());
    }

    public void putEvent(
            long id, long storedAtMillis, long expiresAtMillis, EventTraits traits, Message message, Changes changes) {
        boolean usual = traits.equals(EventTraits.USUAL);
        var head = ByteBuffer.allocate(USUAL_HEAD_BYTES + (usual ? 0 : Long.BYTES + 2));
        head.putLong(storedAtMillis).putLong(expiresAtMillis);
        if (!usual) {
            head.put((byte) traits.priority()).putLong(traits.deliverAtMillis());
            head.put((byte) (traits.subjects().isEmpty() ? 0 : 1));
        }
        changes.put(eventSpace(), id, head.array(), message.bytes());
    }

    public static Head readHead(long id, ByteBuffer head, int size) {
        return head.remaining() == USUAL_HEAD_BYTES
                ? new Head(id, size, head.getLong(), head.getLong(), Message.DEFAULT_PRIORITY, 0, false)
                : new Head(id, size, head.getLong(), head.getLong(), head.get(), head.getLong(), head.get() != 0);
    }

    public void removeEvent(long id, boolean withAttempts, Changes changes) {
        changes.remove(eventSpace(), id, id);
        if (withAttempts) {
            changes.remove(attemptSpace(), id, id);
        }
    }

    public void putAttempts(long id, DeliveryAttempts attempts, Changes changes) {
        changes.put(attemptSpace(), id, head(attempts), NOTHING);
    }

    private static byte[] head(DeliveryAttempts attempts) {
        return attempts.equals(DeliveryAttempts.NONE)
                ? NOTHING
                : longs(attempts.deliveries(), attempts.failures(), attempts.losses(), attempts.retries());
    }

    public static DeliveryAttempts readAttempts(ByteBuffer head) {
        return head.hasRemaining()
                ? new DeliveryAttempts(
                        (int) head.getLong(),
                        (int) head.getLong(),
                        (int) head.getLong(),
                        head.hasRemaining() ? (int) head.getLong() : 0)
                : DeliveryAttempts.NONE;
    }

    public void putLease(long through, Changes changes) {
        changes.put(noteSpace(), LEASE, longs(through), NOTHING);
    }

    public void putWatermark(long note, long eventId, Changes changes) {
        changes.put(noteSpace(), note, longs(eventId), NOTHING);
    }

    public void putConsumed(long[] bounds, Changes changes) {
        changes.put(noteSpace(), CONSUMED, NOTHING, longs(bounds));
    }

    /** After a restart, a subscriber who resumes after this event or an earlier one has missed the end of a key. */
    public void putResetPoint(long eventId, Changes changes) {
        changes.put(noteSpace(), RESET_POINT, longs(eventId), NOTHING);
    }

    public void putSubscription(int number, SubscriptionSettings settings, Changes changes) {
        changes.put(subscriptionSpace(), number, NOTHING, bytes(out -> writeSubscription(settings, out)));
    }

    public static void writeSubscription(SubscriptionSettings settings, DataOutputStream out) throws IOException {
        out.writeUTF(settings.name().container());
        out.writeUTF(settings.name().name());
        out.writeBoolean(settings.shared());
        out.writeBoolean(settings.noLocal());
        byte[] selector = settings.selectorText().getBytes(UTF_8);
        out.writeInt(selector.length);
        out.write(selector);
        out.writeInt(settings.users().size());
        for (String user : settings.users()) {
            out.writeUTF(user);
        }
        if (!settings.name().durable()) {
            out.writeBoolean(false);
        }
    }

    public static SubscriptionSettings readSubscription(byte[] bytes) throws IOException {
        var in = new DataInputStream(new ByteArrayInputStream(bytes));
        String container = in.readUTF();
        String own = in.readUTF();
        boolean shared = in.readBoolean();
        boolean noLocal = in.readBoolean();
        String selector = new String(in.readNBytes(in.readInt()), UTF_8);
        Set<String> users = new HashSet<>();
        for (int left = in.readInt(); left > 0; left--) {
            users.add(in.readUTF());
        }
        var name = new Attach.SubscriptionName(container, own, in.available() == 0 || in.readBoolean());
        return new SubscriptionSettings(
                name, shared, selector.isEmpty() ? null : Selector.parse(selector), noLocal, Set.copyOf(users));
    }

    public void removeSubscription(int number, Changes changes) {
        changes.remove(subscriptionSpace(), number, number).remove(referenceSpace(number), 0, Long.MAX_VALUE);
    }

    public void putReference(int subscription, long eventId, DeliveryAttempts attempts, Changes changes) {
        changes.put(referenceSpace(subscription), eventId, head(attempts), NOTHING);
    }

    public void removeReference(int subscription, long eventId, Changes changes) {
        changes.remove(referenceSpace(subscription), eventId, eventId);
    }

    /** Keeps a deleted store's key from being used again, which a link that was cut off would take for its own store. */
    public static void putLastKey(long key, Changes changes) {
        changes.remove(LAST_KEY, 0, Long.MAX_VALUE).put(LAST_KEY, key, NOTHING, NOTHING);
    }

    public static long readLastKey(Journal journal) throws IOException {
        var last = new AtomicLong();
        journal.scan(LAST_KEY, (key, head, size) -> last.set(key));
        return last.get();
    }

    public void removeAll(IntStream subscriptionNumbers, Changes changes) {
        changes.remove(DEFINITIONS, key, key);
        subscriptionNumbers.forEach(number -> removeSubscription(number, changes));
        for (long space = eventSpace(); space <= pageSpace(); space++) {
            changes.remove(space, 0, Long.MAX_VALUE);
        }
    }

    public static byte[] bytes(Writer writer) {
        var bytes = new ByteArrayOutputStream();
        try (var out = new DataOutputStream(bytes)) {
            writer.write(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    public static byte[] longs(long... values) {
        var out = ByteBuffer.allocate(values.length * Long.BYTES);
        for (long value : values) {
            out.putLong(value);
        }
        return out.array();
    }
}
