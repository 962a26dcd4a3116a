package io.trunkline.transport.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.base.spi.secret.ClusterSecret;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/**
 * Encrypts one member's messages to a group, and decrypts the others'. An envelope is a version byte, the sender's 16
 * random bytes, the message's number in 8 bytes, and the message under AES-GCM. The key is derived from the secret, the
 * group's name and those random bytes, so no key is used with the same number twice. Any thread may call.
 */
public final class MessageCipher {
    private static final byte VERSION = 1;
    private static final int SALT_BYTES = 16;
    private static final int HEADER_BYTES = 1 + SALT_BYTES + Long.BYTES;
    private static final int NONCE_BYTES = 12;
    private static final int TAG_BYTES = 16;
    private static final int MOST_SENDERS = 1_024;

    /** A message that this many later ones have overtaken may be dropped, for the reliable protocols to repeat. */
    private static final int REPLAY_WINDOW = 4_096;

    private static final ThreadLocal<Cipher> CIPHERS = ThreadLocal.withInitial(MessageCipher::newCipher);

    /** The highest number seen for each remainder by the window. */
    private record Sender(SecretKey key, AtomicLongArray highest) {}

    private final ClusterSecret secret;
    private final byte[] group;
    private final byte[] ownSalt = ClusterSecret.random(SALT_BYTES);
    private final SecretKey ownKey;
    private final AtomicLong sent = new AtomicLong();
    private final Map<ByteBuffer, Sender> senders = Collections.synchronizedMap(new LinkedHashMap<>(16, 0.75f, true) {
        @Override
        protected boolean removeEldestEntry(Map.Entry<ByteBuffer, Sender> eldest) {
            return size() > MOST_SENDERS;
        }
    });

    public MessageCipher(ClusterSecret secret, String group) {
        this.secret = secret;
        this.group = group.getBytes(UTF_8);
        ownKey = key(ownSalt);
    }

    private static Cipher newCipher() {
        try {
            return Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK has no AES-GCM", e);
        }
    }

    private SecretKey key(byte[] salt) {
        return new SecretKeySpec(secret.derive("messages", group, salt), "AES");
    }

    private static Cipher cipher(int mode, SecretKey key, long number) throws GeneralSecurityException {
        Cipher cipher = CIPHERS.get();
        cipher.init(
                mode,
                key,
                new GCMParameterSpec(
                        TAG_BYTES * Byte.SIZE,
                        ByteBuffer.allocate(NONCE_BYTES).putLong(number).array()));
        return cipher;
    }

    public byte[] encrypt(ByteArray plain) throws GeneralSecurityException {
        long number = sent.incrementAndGet();
        byte[] envelope = ByteBuffer.allocate(HEADER_BYTES + plain.getLength() + TAG_BYTES)
                .put(VERSION)
                .put(ownSalt)
                .putLong(number)
                .array();
        cipher(Cipher.ENCRYPT_MODE, ownKey, number)
                .doFinal(plain.getArray(), plain.getOffset(), plain.getLength(), envelope, HEADER_BYTES);
        return envelope;
    }

    /** Gives null for an envelope that has come before, and throws for one that no member has made. */
    public byte @Nullable [] decrypt(byte[] bytes, int offset, int length)
            throws ProtocolException, GeneralSecurityException {
        if (length < HEADER_BYTES + TAG_BYTES || bytes[offset] != VERSION) {
            throw new ProtocolException(
                    "it is not encrypted as this release does it; every member needs SecretEncryption and the same secret");
        }
        var salt = ByteBuffer.wrap(Arrays.copyOfRange(bytes, offset + 1, offset + 1 + SALT_BYTES));
        long number = ByteBuffer.wrap(bytes).getLong(offset + 1 + SALT_BYTES);
        Sender known = senders.get(salt);
        SecretKey key = known != null ? known.key() : key(salt.array());
        byte[] plain;
        try {
            plain = cipher(Cipher.DECRYPT_MODE, key, number)
                    .doFinal(bytes, offset + HEADER_BYTES, length - HEADER_BYTES);
        } catch (AEADBadTagException e) {
            throw new ProtocolException("it belongs to another group, or " + secret.mismatch());
        }
        Sender sender = known != null
                ? known
                : senders.computeIfAbsent(salt, unused -> new Sender(key, new AtomicLongArray(REPLAY_WINDOW)));
        return sender.highest().getAndAccumulate(Math.floorMod(number, REPLAY_WINDOW), number, Math::max) < number
                ? plain
                : null;
    }
}
