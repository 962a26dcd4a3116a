package io.trunkline.router.internal.admin;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBufferAllocator;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.Encoder;
import org.apache.qpid.protonj2.codec.EncoderState;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.messaging.ApplicationProperties;
import org.apache.qpid.protonj2.types.messaging.Properties;
import org.jspecify.annotations.Nullable;

/** The answer to a management request. */
record ManagementReply(Status status, String description, Map<String, Object> body) {
    /** HTTP's codes, each with the condition that stands for it where there is no reply-to. */
    enum Status {
        OK(200, null),
        CREATED(201, null),
        NO_CONTENT(204, null),
        BAD_REQUEST(400, "amqp:invalid-field"),
        FORBIDDEN(403, "amqp:unauthorized-access"),
        NOT_FOUND(404, "amqp:not-found"),
        NOT_ALLOWED(405, "amqp:not-allowed"),
        CONFLICT(409, "amqp:precondition-failed"),
        FAILED(500, "amqp:internal-error"),
        NOT_IMPLEMENTED(501, "amqp:not-implemented");

        private final int code;
        private final @Nullable String condition;

        Status(int code, @Nullable String condition) {
            this.code = code;
            this.condition = condition;
        }
    }

    static ManagementReply failure(Status status, @Nullable String description) {
        return new ManagementReply(status, String.valueOf(description), Map.of());
    }

    @Nullable
    LinkError asRejection() {
        return status.condition == null ? null : new LinkError(status.condition, description);
    }

    /** With the request's correlation id, or else its message id, in the same type. */
    Message to(Message request) {
        Properties asked = fields(request);
        Object correlation = asked.getCorrelationId() == null ? asked.getMessageId() : asked.getCorrelationId();
        Map<String, Object> properties = new LinkedHashMap<>();
        properties.put("statusCode", status.code);
        properties.put("statusDescription", description);
        if (body.get("results") instanceof List<?> results) {
            properties.put("count", results.size());
        }
        Encoder encoder = CodecFactory.getDefaultEncoder();
        EncoderState state = encoder.newEncoderState();
        var out = new ProtonByteArrayBuffer();
        encoder.writeObject(
                out, state, new Properties().setTo(asked.getReplyTo()).setCorrelationId(correlation));
        encoder.writeObject(out, state, new ApplicationProperties(properties));
        out.writeByte(EncodingCodes.DESCRIBED_TYPE_INDICATOR);
        encoder.writeUnsignedLong(out, state, AmqpValue.DESCRIPTOR_CODE);
        write(out, encoder, state, body);
        byte[] bytes = new byte[out.getReadableBytes()];
        out.readBytes(bytes, 0, bytes.length);
        return Message.parse(bytes, PublisherStamp.NODE);
    }

    /** ProtonJ2's own encoder fails on a list that holds a null. */
    private static void write(ProtonBuffer out, Encoder encoder, EncoderState state, @Nullable Object value) {
        List<?> elements = value instanceof List<?> list ? list : null;
        if (value instanceof Map<?, ?> map) {
            elements = map.entrySet().stream()
                    .flatMap(entry -> Stream.of(entry.getKey(), entry.getValue()))
                    .toList();
        }
        if (elements == null) {
            encoder.writeObject(out, state, value);
            return;
        }
        int sizeAt = out.writeByte(value instanceof Map ? EncodingCodes.MAP32 : EncodingCodes.LIST32)
                .getWriteOffset();
        out.writeInt(0).writeInt(elements.size());
        elements.forEach(element -> write(out, encoder, state, element));
        out.setInt(sizeAt, out.getWriteOffset() - sizeAt - Integer.BYTES);
    }

    /** Only for a message that has a reply-to. Nothing else of it is decoded, as its sender may have no rights. */
    private static Properties fields(Message request) {
        Decoder decoder = CodecFactory.getDefaultDecoder();
        try (ProtonBuffer in = ProtonBufferAllocator.defaultAllocator().copy(request.bytes())) {
            return decoder.readObject(
                    in.setReadOffset(request.bareOffset()), decoder.newDecoderState(), Properties.class);
        } catch (RuntimeException e) {
            throw new IllegalArgumentException("the request's properties cannot be decoded", e);
        }
    }
}
