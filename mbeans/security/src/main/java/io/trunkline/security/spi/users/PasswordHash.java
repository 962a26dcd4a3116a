package io.trunkline.security.spi.users;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** A salted, slow hash with its parameters. Once it has seen the right password, it can tell any other quickly. */
public final class PasswordHash {
    private static final String ALGORITHM = "PBKDF2WithHmacSHA256";
    private static final String QUICK_ALGORITHM = "HmacSHA256";
    private static final int SALT_BYTES = 16;
    private static final int HASH_BYTES = 32;
    private static final SecureRandom RANDOM = new SecureRandom();
    private static final SecretKeySpec QUICK_KEY = new SecretKeySpec(random(HASH_BYTES), QUICK_ALGORITHM);

    private final String algorithm;
    private final int iterations;
    private final byte[] salt;
    private final byte[] hash;
    /** Of the right password, under a key that dies with the process. It is never stored. */
    private volatile byte[] quickHash = {};

    private PasswordHash(String algorithm, int iterations, byte[] salt, byte[] hash) {
        this.algorithm = algorithm;
        this.iterations = iterations;
        this.salt = salt;
        this.hash = hash;
    }

    /** Slow. */
    public static PasswordHash of(String password, int iterations) {
        PasswordHash blank = decoy(iterations);
        var made = new PasswordHash(ALGORITHM, iterations, blank.salt, blank.slowly(password));
        made.quickHash = made.quickly(password);
        return made;
    }

    /** Takes as long to check as a real one, and matches nothing. */
    static PasswordHash decoy(int iterations) {
        return new PasswordHash(ALGORITHM, iterations, random(SALT_BYTES), random(HASH_BYTES));
    }

    private static byte[] random(int count) {
        byte[] bytes = new byte[count];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    /** Slow. */
    boolean matches(String password) {
        boolean right = MessageDigest.isEqual(slowly(password), hash);
        if (right) {
            quickHash = quickly(password);
        }
        return right;
    }

    /** Whether {@link #recognizes} gives the answer that {@link #matches} would. */
    boolean hasSeenPassword() {
        return quickHash.length > 0;
    }

    boolean recognizes(String password) {
        return MessageDigest.isEqual(quickly(password), quickHash);
    }

    /** Keyboards differ in how they compose an accented letter. */
    private static String normal(String password) {
        return Normalizer.normalize(password, Normalizer.Form.NFC);
    }

    private byte[] slowly(String password) {
        var spec = new PBEKeySpec(normal(password).toCharArray(), salt, iterations, hash.length * Byte.SIZE);
        try {
            return SecretKeyFactory.getInstance(algorithm).generateSecret(spec).getEncoded();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM cannot hash a password with " + algorithm, e);
        } finally {
            spec.clearPassword();
        }
    }

    private byte[] quickly(String password) {
        try {
            Mac mac = Mac.getInstance(QUICK_ALGORITHM);
            mac.init(QUICK_KEY);
            mac.update(salt);
            return mac.doFinal(normal(password).getBytes(UTF_8));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no " + QUICK_ALGORITHM, e);
        }
    }

    public void write(DataOutputStream out) throws IOException {
        out.writeUTF(algorithm);
        out.writeInt(iterations);
        out.writeUTF(HexFormat.of().formatHex(salt));
        out.writeUTF(HexFormat.of().formatHex(hash));
    }

    public static PasswordHash read(DataInputStream in) throws IOException {
        HexFormat hex = HexFormat.of();
        return new PasswordHash(in.readUTF(), in.readInt(), hex.parseHex(in.readUTF()), hex.parseHex(in.readUTF()));
    }
}
