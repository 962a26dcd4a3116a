package io.trunkline.messaging.spi.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.DecoderState;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.codec.EncoderState;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.AmqpSequence;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Data;
import org.apache.qpid.protonj2.types.messaging.Header;
import org.apache.qpid.protonj2.types.messaging.MessageAnnotations;
import org.jspecify.annotations.Nullable;

/**
 * What an application or an operator sees of a message. Decoding is slow, so no lane does it.
 *
 * @param body a {@code byte[]}, a {@code String}, another AMQP value, or null
 */
public record MessageContent(@Nullable Object body, Map<String, Object> properties, Map<String, Object> annotations) {
    private static final long LONGEST_TTL_MILLIS = 0xFFFF_FFFFL;

    public static MessageContent of(Message message) {
        Decoder decoder = CodecFactory.getDefaultDecoder();
        DecoderState state = decoder.newDecoderState();
        Map<String, Object> properties = new LinkedHashMap<>();
        Map<String, Object> annotations = new LinkedHashMap<>();
        var data = new ByteArrayOutputStream();
        List<Object> sequence = new ArrayList<>();
        Object body = null;
        try (ProtonBuffer in = ProtonBufferAllocator.defaultAllocator().copy(message.bytes())) {
            while (in.isReadable()) {
                Object section = decoder.readObject(in, state);
                if (section instanceof ApplicationProperties it && it.getValue() != null) {
                    properties.putAll(it.getValue());
                } else if (section instanceof MessageAnnotations it && it.getValue() != null) {
                    it.getValue().forEach((key, value) -> annotations.put(key.toString(), value));
                } else if (section instanceof Data it && it.getValue() != null) {
                    data.writeBytes(it.getValue());
                    body = data;
                } else if (section instanceof AmqpSequence<?> it && it.getValue() != null) {
                    sequence.addAll(it.getValue());
                    body = sequence;
                } else if (section instanceof AmqpValue<?> it) {
                    body = it.getValue() instanceof Binary binary ? binary.asByteArray() : it.getValue();
                }
            }
        }
        annotations.put(Message.PUBLISHER, message.stamp().user());
        return new MessageContent(
                body instanceof ByteArrayOutputStream ? data.toByteArray() : body, properties, annotations);
    }

    /**
     * The same for a message that is too large to decode whole. Of a body of text or bytes it has the start, cut between
     * characters, and of any other only the size. It has no properties or annotations if they pass {@code headBytes}.
     */
    public static MessageContent abridged(Message message, long headBytes, int bodyBytes) {
        int bodyOffset = message.bodyOffset;
        MessageContent head = bodyOffset == 0 || bodyOffset > headBytes
                ? new MessageContent(
                        null,
                        Map.of(),
                        Map.of(Message.PUBLISHER, message.stamp().user()))
                : of(Message.parse(Arrays.copyOf(message.bytes(), bodyOffset), message.stamp()));
        return new MessageContent(startOfBody(message, bodyBytes), head.properties, head.annotations);
    }

    private static @Nullable Object startOfBody(Message message, int mostBytes) {
        byte[] bytes = message.bytes();
        var in = new AmqpScanner(bytes, message.bodyOffset);
        int code = in.atEnd() || SectionKind.read(in, null) == SectionKind.FOOTER ? AmqpScanner.NULL : in.code();
        if (code == AmqpScanner.NULL) {
            return null;
        }
        if (code < 0xA0 || code >= 0xC0) {
            return "(a value of " + (bytes.length - message.bodyOffset) + " bytes)";
        }
        int length = (int) in.unsigned(AmqpScanner.width(code));
        int kept = Math.min(length, mostBytes);
        for (int back = 0; back < 3 && kept < length && (bytes[in.position + kept] & 0xC0) == 0x80; back++) {
            kept--;
        }
        byte[] start = Arrays.copyOfRange(bytes, in.position, in.position + kept);
        return AmqpScanner.isTextCode(code) ? new String(start, UTF_8) : start;
    }

    /** A message of the node's own with this body and these properties. A time to live of 0 is none. */
    public static Message encode(
            @Nullable Object body, Map<String, Object> properties, boolean durable, long ttlMillis) {
        Encoder encoder = CodecFactory.getDefaultEncoder();
        EncoderState state = encoder.newEncoderState();
        try (ProtonBuffer out = ProtonBufferAllocator.defaultAllocator().allocate()) {
            Header header = new Header().setDurable(durable);
            if (ttlMillis > 0) {
                header.setTimeToLive(Math.min(ttlMillis, LONGEST_TTL_MILLIS));
            }
            encoder.writeObject(out, state, header);
            if (!properties.isEmpty()) {
                encoder.writeObject(out, state, new ApplicationProperties(properties));
            }
            encoder.writeObject(out, state, body instanceof byte[] bytes ? new Data(bytes) : new AmqpValue<>(body));
            byte[] encoded = new byte[out.getReadableBytes()];
            out.readBytes(encoded, 0, encoded.length);
            return Message.parse(encoded, PublisherStamp.NODE);
        }
    }
}
