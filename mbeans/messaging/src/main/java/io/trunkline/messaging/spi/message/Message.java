package io.trunkline.messaging.spi.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.security.spi.Caller;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * An AMQP message that has been checked. It never changes, so all its subscribers share it. Each gets a {@link #head} of
 * its own, then the bytes from {@link #bareOffset()} as they came. Single values come as {@link AmqpValues} decodes them.
 */
public final class Message {
    /** How deep lists, maps, arrays and described types may lie in one another. ProtonJ2's decoder takes little more. */
    public static final int MAX_NESTING = 30;

    /** The annotation that carries the event id. */
    public static final String EVENT_ID = "x-stream-offset";

    /** The annotation that carries the user who published it. */
    public static final String PUBLISHER = "x-opt-publisher";

    /** The annotation of a dead event that says when it had been due to expire. */
    public static final String FORMER_EXPIRY = "x-opt-dead-expiry-time";

    /** Stands for the event id of a message that no store of ours delivers. */
    public static final long NO_EVENT_ID = -1;

    public static final int DEFAULT_PRIORITY = 4;

    /** The largest that a node takes, unless a listener's {@code MaxMessageBytes} says otherwise. */
    public static final int MOST_BYTES = 64 << 20;

    private static final byte[] EVENT_ID_NAME = EVENT_ID.getBytes(UTF_8);
    private static final byte[] EVENT_ID_KEY = new AmqpWriter().symbol(EVENT_ID).toBytes();
    private static final byte[] PUBLISHER_NAME = PUBLISHER.getBytes(UTF_8);
    private static final List<byte[]> BROKERS_OWN = List.of(EVENT_ID_NAME, PUBLISHER_NAME);
    private static final byte[] DELIVERY_TIME = "x-opt-delivery-time".getBytes(UTF_8);
    private static final int USUAL_HEAD_BYTES = 128;

    /** The fields of the properties section. */
    public enum Field {
        MESSAGE_ID,
        USER_ID,
        TO,
        SUBJECT,
        REPLY_TO,
        CORRELATION_ID,
        CONTENT_TYPE,
        CONTENT_ENCODING,
        ABSOLUTE_EXPIRY_TIME,
        CREATION_TIME,
        GROUP_ID,
        GROUP_SEQUENCE,
        REPLY_TO_GROUP_ID
    }

    private final byte[] bytes;
    private PublisherStamp stamp;
    private int bareOffset;

    /** Of the body, or else of the footer or the end. */
    public int bodyOffset;

    // Of each section's value, or 0 if there is none.
    int annotationsOffset;
    int fieldsOffset;
    int propertiesOffset;

    private long ttlMillis;
    private long expiryMillis;
    private int deliveryCount;
    private byte priority = DEFAULT_PRIORITY;
    private boolean durable;

    private Message(byte[] bytes, PublisherStamp stamp) {
        this.bytes = bytes;
        this.stamp = stamp;
        bareOffset = bytes.length;
        bodyOffset = bytes.length;
    }

    /**
     * Takes over an array from a client. Whatever it says of its publisher, the stamp counts.
     *
     * @throws MalformedMessageException if it does not hold a message's sections
     */
    public static Message parse(byte[] bytes, PublisherStamp stamp) {
        var message = new Message(bytes, stamp);
        var in = new AmqpScanner(bytes, 0);
        SectionKind part = null;
        do {
            int start = in.position;
            part = SectionKind.read(in, part);
            int value = in.position;
            in.skip();
            int end = in.position;
            in.position = value;
            message.note(part, start, in);
            in.position = end;
        } while (!in.atEnd());
        return message;
    }

    /** Takes over an array that a node has {@link #sealed}, and believes what it says of its publisher. */
    public static Message parse(byte[] bytes) {
        Message message = parse(bytes, PublisherStamp.ANONYMOUS);
        if (message.lookUp(message.annotationsOffset, PUBLISHER_NAME) instanceof String user) {
            message.stamp = new PublisherStamp(user);
        }
        return message;
    }

    private void note(SectionKind part, int start, AmqpScanner value) {
        if (part.code >= SectionKind.PROPERTIES.code) {
            bareOffset = Math.min(bareOffset, start);
        }
        switch (part) {
            case HEADER -> readHeader(value);
            case DELIVERY_ANNOTATIONS -> {}
            case MESSAGE_ANNOTATIONS -> annotationsOffset = value.position;
            case PROPERTIES -> {
                fieldsOffset = value.position;
                boolean expires = reach(value, Field.ABSOLUTE_EXPIRY_TIME) && value.code() == 0x83;
                expiryMillis = expires ? value.unsigned(Long.BYTES) : 0;
            }
            case APPLICATION_PROPERTIES -> propertiesOffset = value.position;
            default -> bodyOffset = Math.min(bodyOffset, start);
        }
    }

    private void readHeader(AmqpScanner in) {
        int fields = in.enter();
        durable = fields > 0 && headerField(in, 0) != 0;
        priority = (byte) (fields > 1 ? headerField(in, DEFAULT_PRIORITY) : DEFAULT_PRIORITY);
        ttlMillis = fields > 2 ? headerField(in, 0) : 0;
        if (fields > 4) {
            in.skip();
            deliveryCount = (int) Math.min(headerField(in, 0), Integer.MAX_VALUE);
        }
    }

    private static long headerField(AmqpScanner in, long whenNull) {
        return switch (in.code()) {
            case AmqpScanner.NULL -> whenNull;
            case 0x41 -> 1;
            case 0x42, 0x43 -> 0;
            case 0x50, 0x52, 0x56 -> in.unsigned(1);
            case 0x70 -> in.unsigned(Integer.BYTES);
            default -> throw in.malformed("a field of the header has the wrong type");
        };
    }

    /** Steps from the start of the properties section's list to a field, and returns whether it has that one. */
    @SuppressWarnings("EnumOrdinal")
    static boolean reach(AmqpScanner in, Field field) {
        if (in.enter() <= field.ordinal()) {
            return false;
        }
        for (int i = 0; i < field.ordinal(); i++) {
            in.skip();
        }
        return true;
    }

    /** Not a copy. */
    public byte[] bytes() {
        return bytes;
    }

    public int size() {
        return bytes.length;
    }

    /** Where the part begins that no intermediary may change. */
    public int bareOffset() {
        return bareOffset;
    }

    public boolean isDurable() {
        return durable;
    }

    /** From 0 to 255. */
    public int priority() {
        return Byte.toUnsignedInt(priority);
    }

    /** The count that it came with. */
    public int deliveryCount() {
        return deliveryCount;
    }

    public PublisherStamp stamp() {
        return stamp;
    }

    /** When it expires if it arrives now, or 0 for never. The earlier of its time to live and its expiry time applies. */
    public long expiresAtMillis(long nowMillis) {
        long byTtl = ttlMillis > 0 ? nowMillis + ttlMillis : 0;
        return byTtl == 0 || (expiryMillis != 0 && expiryMillis < byTtl) ? expiryMillis : byTtl;
    }

    /** Where the part begins that a client leaves as it is when it sends the message again. */
    public int contentOffset() {
        return annotationsOffset == 0 ? bareOffset : annotationsOffset;
    }

    /** The time before which it is not to be delivered, or 0. */
    public long deliverAtMillis() {
        return lookUp(annotationsOffset, DELIVERY_TIME) instanceof Number millis ? millis.longValue() : 0;
    }

    public @Nullable Object field(Field field) {
        var in = new AmqpScanner(bytes, fieldsOffset);
        return fieldsOffset != 0 && reach(in, field) ? AmqpValues.read(in) : null;
    }

    public boolean hasProperties() {
        return propertiesOffset != 0;
    }

    /** An application property, by its name in UTF-8. */
    public @Nullable Object property(byte[] name) {
        return lookUp(propertiesOffset, name);
    }

    /** An annotation as the publisher set it, by its name in UTF-8. */
    public @Nullable Object annotation(byte[] name) {
        return lookUp(annotationsOffset, name);
    }

    private @Nullable Object lookUp(int mapOffset, byte[] name) {
        if (mapOffset == 0) {
            return null;
        }
        var in = new AmqpScanner(bytes, mapOffset);
        return AmqpValues.seek(in, name) ? AmqpValues.read(in) : null;
    }

    /**
     * The header and annotations for one delivery. The event id and the stamp replace any that the publisher set.
     *
     * @param ttlLeftMillis 0 for none
     * @param earlierDeliveries is added to the count that the message came with
     */
    public byte[] head(long eventId, long ttlLeftMillis, int earlierDeliveries) {
        boolean usual = annotationsOffset == 0
                && priority == DEFAULT_PRIORITY
                && (ttlMillis | deliveryCount | earlierDeliveries) == 0
                && eventId != NO_EVENT_ID;
        return usual ? stamp.usualHead(this, eventId) : composeHead(eventId, ttlLeftMillis, earlierDeliveries);
    }

    byte[] composeHead(long eventId, long ttlLeftMillis, int earlierDeliveries) {
        var out = new AmqpWriter(USUAL_HEAD_BYTES);
        writeHeader(out, durable, ttlLeftMillis, earlierDeliveries);
        int opening = out.open(SectionKind.MESSAGE_ANNOTATIONS);
        if (eventId == NO_EVENT_ID) {
            out.raw(stamp.entry);
            return out.close(opening, 2 + copyAnnotations(out, BROKERS_OWN)).toBytes();
        }
        out.raw(EVENT_ID_KEY).code(0x81).number(eventId, Long.BYTES).raw(stamp.entry);
        return out.close(opening, 4 + copyAnnotations(out, BROKERS_OWN)).toBytes();
    }

    /** The same message with the stamp in its bytes, to be stored or passed to another node. */
    public Message sealed() {
        Object stated = lookUp(annotationsOffset, PUBLISHER_NAME);
        return Objects.requireNonNullElse(stated, Caller.ANONYMOUS).equals(stamp.user())
                ? this
                : parse(rewrittenHead(Map.of(), 0, ttlMillis).toBytes(bytes, bareOffset), stamp);
    }

    /**
     * A sealed copy that never expires, with these annotations set to text.
     *
     * @param formerExpiryMillis becomes the timestamp {@link #FORMER_EXPIRY}, unless it is 0
     */
    public Message deadLettered(Map<String, String> annotations, long formerExpiryMillis) {
        AmqpWriter out = rewrittenHead(annotations, formerExpiryMillis, 0);
        if (expiryMillis == 0) {
            return parse(out.toBytes(bytes, bareOffset), stamp);
        }
        var in = new AmqpScanner(bytes, fieldsOffset);
        int fields = in.enter();
        int firstField = in.position;
        in.position = fieldsOffset;
        reach(in, Field.ABSOLUTE_EXPIRY_TIME);
        int opening = out.open(SectionKind.PROPERTIES);
        out.raw(bytes, firstField, in.position).code(AmqpScanner.NULL);
        in.skip();
        int laterFields = in.position;
        in.position = fieldsOffset;
        in.skip();
        out.raw(bytes, laterFields, in.position).close(opening, fields);
        return parse(out.toBytes(bytes, in.position), stamp);
    }

    private AmqpWriter rewrittenHead(Map<String, String> annotations, long formerExpiryMillis, long ttl) {
        var out = new AmqpWriter(USUAL_HEAD_BYTES);
        writeHeader(out, durable, ttl, 0);
        List<byte[]> replaced = new ArrayList<>(BROKERS_OWN);
        int opening = out.open(SectionKind.MESSAGE_ANNOTATIONS);
        annotations.forEach((key, text) -> {
            out.symbol(key).string(text);
            replaced.add(key.getBytes(UTF_8));
        });
        int entries = annotations.size() + 1;
        if (formerExpiryMillis != 0) {
            out.symbol(FORMER_EXPIRY).code(0x83).number(formerExpiryMillis, Long.BYTES);
            replaced.add(FORMER_EXPIRY.getBytes(UTF_8));
            entries++;
        }
        out.raw(stamp.entry);
        return out.close(opening, 2 * entries + copyAnnotations(out, replaced));
    }

    /** Writes nothing where all is as by default. The time to live is cut to the message's own. */
    void writeHeader(AmqpWriter out, boolean isDurable, long ttlAtMost, int earlierDeliveries) {
        long ttl = Math.min(ttlAtMost, ttlMillis);
        long deliveries = (long) deliveryCount + earlierDeliveries;
        if (!isDurable && priority == DEFAULT_PRIORITY && ttl == 0 && deliveries == 0) {
            return;
        }
        int opening = out.open(SectionKind.HEADER);
        out.code(isDurable ? 0x41 : 0x42).code(0x50).code(priority);
        if (ttl == 0 && deliveries == 0) {
            out.close(opening, 2);
            return;
        }
        if (ttl == 0) {
            out.code(AmqpScanner.NULL);
        } else {
            out.code(0x70).number(ttl, Integer.BYTES);
        }
        out.code(0x42).code(0x70).number(deliveries, Integer.BYTES).close(opening, 5);
    }

    /** Writes the stamp and this message's other annotations. An anonymous one is implied. */
    void writeAnnotations(AmqpWriter out, PublisherStamp publisher) {
        boolean anonymous = publisher.user().equals(Caller.ANONYMOUS);
        if (annotationsOffset != 0 || !anonymous) {
            int opening = out.open(SectionKind.MESSAGE_ANNOTATIONS);
            out.raw(publisher.entry).close(opening, 2 + copyAnnotations(out, BROKERS_OWN));
        }
    }

    /** Returns the number of keys and values copied. */
    private int copyAnnotations(AmqpWriter out, List<byte[]> except) {
        if (annotationsOffset == 0) {
            return 0;
        }
        var in = new AmqpScanner(bytes, annotationsOffset);
        int copied = 0;
        for (int left = in.enter(); left > 0; left -= 2) {
            int start = in.position;
            // A described key could pass for one of the broker's with a client that unwraps it.
            boolean replaced = in.peek() == 0;
            for (byte[] name : except) {
                replaced |= in.isText(name);
            }
            in.skip();
            in.skip();
            if (!replaced) {
                out.raw(bytes, start, in.position);
                copied += 2;
            }
        }
        return copied;
    }
}
