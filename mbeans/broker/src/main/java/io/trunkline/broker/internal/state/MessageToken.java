package io.trunkline.broker.internal.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.messaging.spi.message.AmqpValues;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.security.spi.Caller;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import org.jspecify.annotations.Nullable;

/** A hash by which a store recognises a message that comes again. */
public record MessageToken(long high, long low) {
    private static final ThreadLocal<MessageDigest> DIGEST = ThreadLocal.withInitial(MessageToken::newDigest);
    private static final byte[] DEAD_EVENT_ID = Conventions.DEAD_EVENT_ID.getBytes(UTF_8);

    /**
     * From the id that the application has set for this purpose, or null without one. A dead event that is sent back
     * still has that id, and must not pass for a copy of its former self.
     */
    public static @Nullable MessageToken ofDedupId(Message message) {
        Object id = Conventions.dedupIdOf(message);
        if (id == null) {
            return null;
        }
        if (id.equals(AmqpValues.OTHER)) {
            throw new IllegalArgumentException(Conventions.DEDUP_ID + " must be a text, a number, a UUID or bytes");
        }
        char kind = id instanceof String ? 's' : id instanceof byte[] ? 'b' : 'n';
        String death = message.annotation(DEAD_EVENT_ID) instanceof String eventId ? eventId : "";
        return hash(
                "dedup," + kind + death + ",",
                id instanceof byte[] bytes ? bytes : id.toString().getBytes(UTF_8));
    }

    /**
     * From the publisher's user and container, the message id and the content, or null without an id. Two checksums
     * stand for the content, since they are far cheaper than a digest, and a client could only deceive itself.
     */
    public static @Nullable MessageToken ofResend(Message message, Caller publisher) {
        Object id = message.field(Message.Field.MESSAGE_ID);
        if (id == null || publisher.container().isEmpty()) {
            return null;
        }
        byte[] idBytes = id instanceof byte[] bytes ? bytes : id.toString().getBytes(UTF_8);
        int length = message.size() - message.contentOffset();
        var content = ByteBuffer.allocate(3 * Integer.BYTES + idBytes.length)
                .put(idBytes)
                .putInt(length);
        for (Checksum checksum : List.of(new CRC32C(), new CRC32())) {
            checksum.update(message.bytes(), message.contentOffset(), length);
            content.putInt((int) checksum.getValue());
        }
        return hash(
                "resend," + publisher.user() + "," + publisher.container().length() + "," + publisher.container(),
                content.array());
    }

    private static MessageToken hash(String scope, byte[] value) {
        MessageDigest digest = DIGEST.get();
        digest.update(scope.getBytes(UTF_8));
        var hash = ByteBuffer.wrap(digest.digest(value));
        return new MessageToken(hash.getLong(), hash.getLong());
    }

    private static MessageDigest newDigest() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("every JDK has SHA-256", e);
        }
    }
}
