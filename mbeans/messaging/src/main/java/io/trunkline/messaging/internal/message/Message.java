package io.trunkline.messaging.internal.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.Set;

/**
 * An AMQP message that has been checked. It never changes, so all its subscribers share it. Each gets a {@link #head} of
 * its own, then the bytes from {@link #bareOffset()} as they came.
 */
public final class Message {
    /** How deep lists, maps, arrays and described types may lie in one another. ProtonJ2's decoder takes little more. */
    public static final int MAX_NESTING = 30;

    /** The annotation that carries the event id. */
    public static final String EVENT_ID = "x-stream-offset";

    private static final byte[] EVENT_ID_KEY = symbol(EVENT_ID);
    private static final int DEFAULT_PRIORITY = 4;
    private static final int EXPIRY_FIELD = 8;

    /** A described map32, up to its first entry. */
    private static final int MAP_OPENING_BYTES = 12;

    private static final int HEADER_BYTES = 20;

    private final byte[] bytes;
    private int bareOffset;

    /** Of the value of the annotations section, or 0 if there is none. */
    private int annotationsOffset;

    private long ttlMillis;
    private long expiryMillis;
    private int deliveryCount;
    private byte priority = DEFAULT_PRIORITY;
    private boolean durable;

    private Message(byte[] bytes) {
        this.bytes = bytes;
        bareOffset = bytes.length;
    }

    /**
     * Takes over the array.
     *
     * @throws MalformedMessageException if it does not hold a message's sections
     */
    public static Message parse(byte[] bytes) {
        var message = new Message(bytes);
        var in = new Walker(bytes, 0);
        Part part = null;
        do {
            int start = in.position;
            part = Part.read(in, part);
            int value = in.position;
            in.skip();
            int end = in.position;
            in.position = value;
            message.note(part, start, in);
            in.position = end;
        } while (!in.atEnd());
        return message;
    }

    private void note(Part part, int start, Walker value) {
        if (part.code >= Part.PROPERTIES.code) {
            bareOffset = Math.min(bareOffset, start);
        }
        if (part == Part.HEADER) {
            readHeader(value);
        } else if (part == Part.MESSAGE_ANNOTATIONS) {
            annotationsOffset = value.position;
        } else if (part == Part.PROPERTIES && value.enter() > EXPIRY_FIELD) {
            for (int i = 0; i < EXPIRY_FIELD; i++) {
                value.skip();
            }
            expiryMillis = value.code() == 0x83 ? value.unsigned(Long.BYTES) : 0;
        }
    }

    private void readHeader(Walker in) {
        int fields = in.enter();
        durable = fields > 0 && field(in, 0) != 0;
        priority = (byte) (fields > 1 ? field(in, DEFAULT_PRIORITY) : DEFAULT_PRIORITY);
        ttlMillis = fields > 2 ? field(in, 0) : 0;
        if (fields > 4) {
            in.skip();
            deliveryCount = (int) Math.min(field(in, 0), Integer.MAX_VALUE);
        }
    }

    private static long field(Walker in, long whenNull) {
        return switch (in.code()) {
            case Walker.NULL -> whenNull;
            case 0x41 -> 1;
            case 0x42, 0x43 -> 0;
            case 0x50, 0x52, 0x56 -> in.unsigned(1);
            case 0x70 -> in.unsigned(Integer.BYTES);
            default -> throw in.malformed("a field of the header has the wrong type");
        };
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

    /** When it expires if it arrives now, or 0 for never. A time to live wins, as it needs no agreement on the time. */
    public long expiresAtMillis(long nowMillis) {
        return ttlMillis > 0 ? nowMillis + ttlMillis : expiryMillis;
    }

    /**
     * The header and annotations for one delivery. The event id replaces any that the publisher set.
     *
     * @param ttlLeftMillis 0 for none
     * @param earlierDeliveries is added to the count that the message came with
     */
    public byte[] head(long eventId, long ttlLeftMillis, int earlierDeliveries) {
        var out = ByteBuffer.allocate(
                HEADER_BYTES + MAP_OPENING_BYTES + EVENT_ID_KEY.length + 1 + Long.BYTES + annotationBytesAtMost());
        writeHeader(out, ttlMillis > 0 ? ttlLeftMillis : 0, (long) deliveryCount + earlierDeliveries);
        int opening = out.position();
        out.position(opening + MAP_OPENING_BYTES)
                .put(EVENT_ID_KEY)
                .put((byte) 0x81)
                .putLong(eventId);
        closeAnnotations(out, opening, 2 + copyAnnotations(out, Set.of(EVENT_ID)));
        return Arrays.copyOf(out.array(), out.position());
    }

    /** A copy with these annotations set to text, and with no time to live. */
    public Message annotated(Map<String, String> annotations) {
        var added = new ByteArrayOutputStream();
        annotations.forEach((key, text) -> {
            byte[] utf8 = text.getBytes(UTF_8);
            added.writeBytes(symbol(key));
            added.writeBytes(ByteBuffer.allocate(1 + Integer.BYTES)
                    .put((byte) 0xB1)
                    .putInt(utf8.length)
                    .array());
            added.writeBytes(utf8);
        });
        var out = ByteBuffer.allocate(HEADER_BYTES + MAP_OPENING_BYTES + added.size() + annotationBytesAtMost());
        writeHeader(out, 0, deliveryCount);
        int opening = out.position();
        out.position(opening + MAP_OPENING_BYTES).put(added.toByteArray());
        closeAnnotations(out, opening, 2 * annotations.size() + copyAnnotations(out, annotations.keySet()));
        byte[] whole = Arrays.copyOf(out.array(), out.position() + bytes.length - bareOffset);
        System.arraycopy(bytes, bareOffset, whole, out.position(), bytes.length - bareOffset);
        return parse(whole);
    }

    private int annotationBytesAtMost() {
        return annotationsOffset == 0 ? 0 : bareOffset - annotationsOffset;
    }

    private void writeHeader(ByteBuffer out, long ttl, long deliveries) {
        if (!durable && priority == DEFAULT_PRIORITY && ttl == 0 && deliveries == 0) {
            return;
        }
        int start = out.position();
        out.put((byte) 0).put((byte) 0x53).put((byte) Part.HEADER.code);
        out.put((byte) 0xC0).put((byte) 0).put((byte) 5);
        out.put((byte) (durable ? 0x41 : 0x42)).put((byte) 0x50).put(priority);
        if (ttl == 0) {
            out.put((byte) Walker.NULL);
        } else {
            out.put((byte) 0x70).putInt((int) Math.min(ttl, ttlMillis));
        }
        out.put((byte) 0x42).put((byte) 0x70).putInt((int) deliveries);
        out.put(start + 4, (byte) (out.position() - start - 5));
    }

    /** Returns the number of keys and values copied. */
    private int copyAnnotations(ByteBuffer out, Set<String> except) {
        if (annotationsOffset == 0) {
            return 0;
        }
        var in = new Walker(bytes, annotationsOffset);
        int copied = 0;
        for (int left = in.enter(); left > 0; left -= 2) {
            int start = in.position;
            boolean replaced = (in.peek() == 0xA3 || in.peek() == 0xB3) && except.contains(in.symbol());
            in.position = start;
            in.skip();
            in.skip();
            if (!replaced) {
                out.put(bytes, start, in.position - start);
                copied += 2;
            }
        }
        return copied;
    }

    private static void closeAnnotations(ByteBuffer out, int opening, int elements) {
        int end = out.position();
        out.position(opening).put((byte) 0).put((byte) 0x53).put((byte) Part.MESSAGE_ANNOTATIONS.code);
        out.put((byte) 0xD1)
                .putInt(end - out.position() - Integer.BYTES)
                .putInt(elements)
                .position(end);
    }

    private static byte[] symbol(String name) {
        byte[] text = name.getBytes(UTF_8);
        return ByteBuffer.allocate(2 + text.length)
                .put((byte) 0xA3)
                .put((byte) text.length)
                .put(text)
                .array();
    }
}
