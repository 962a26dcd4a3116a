package io.trunkline.base.spi.secret;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.base.spi.files.PrivateFiles;
import io.trunkline.base.spi.files.SingleLine;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** What members without TLS prove to each other. It gives out only values that are derived from it. */
public final class ClusterSecret {
    public static final String FILE_NAME = "cluster.secret";

    private static final String ALGORITHM = "HmacSHA256";
    private static final int LEAST_CHARACTERS = 16;
    private static final int MOST_BYTES = 4 << 10;
    private static final SecureRandom RANDOM = new SecureRandom();

    /** For members that admit anyone. Everybody knows it, so the wire is the same with and without a secret. */
    public static final ClusterSecret NONE = new ClusterSecret("none", null);

    private static volatile Optional<ClusterSecret> installed = Optional.empty();

    private final SecretKeySpec key;
    private final @Nullable Path file;

    private ClusterSecret(String text, @Nullable Path file) {
        key = new SecretKeySpec(text.getBytes(UTF_8), ALGORITHM);
        this.file = file;
        // The JDK reads files when this is first used, which must not wait for a connection, or fail for lack of them.
        derive("warm-up", random(1));
    }

    /** Reads a secret that a user or a node has written, and closes its file to other accounts. */
    public static ClusterSecret read(Path file) throws IOException {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IOException("cannot read the secret " + file + "; make it a file that this account can read");
        }
        PrivateFiles.restrict(file);
        if (PrivateFiles.isReadableByAll(file)) {
            throw new IOException("every account can read the secret " + file + "; run chmod 600 on it");
        }
        try (InputStream in = Files.newInputStream(file)) {
            return SingleLine.of(in.readNBytes(MOST_BYTES), file.toString())
                    .filter(unused -> file.toFile().length() <= MOST_BYTES)
                    .map(String::strip)
                    .filter(line -> line.length() >= LEAST_CHARACTERS)
                    .map(line -> new ClusterSecret(line, file))
                    .orElseThrow(() -> new IOException(("%s must hold the cluster's secret on one line of at least %d"
                                    + " characters, in up to %d bytes; copy it from another node, or delete it")
                            .formatted(file, LEAST_CHARACTERS, MOST_BYTES)));
        }
    }

    /**
     * The secret of a member that is given none. On loopback it is the account's. Members on other machines cannot know
     * that one, so beyond loopback there is none.
     */
    public static ClusterSecret byDefaultAt(InetAddress bind) throws IOException {
        return bind.isLoopbackAddress() ? AccountSecret.load() : NONE;
    }

    /** Applies to the ports that are opened in this JVM from now on. It is no attribute, since those can be read. */
    public static void install(Optional<ClusterSecret> secret) {
        installed = secret;
    }

    /** Nothing, outside a node and in one with TLS. */
    public static Optional<ClusterSecret> installed() {
        return installed;
    }

    /** The node's, or outside a node the account's. */
    public static ClusterSecret current() {
        Optional<ClusterSecret> own = installed;
        try {
            return own.isPresent() ? own.get() : AccountSecret.load();
        } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
        }
    }

    /** Gives 32 bytes. Other labels or parts give unrelated ones, and none tells anything of the secret. */
    public byte[] derive(String label, byte[]... parts) {
        try {
            Mac mac = Mac.getInstance(ALGORITHM);
            mac.init(key);
            add(mac, label.getBytes(UTF_8));
            for (byte[] part : parts) {
                add(mac, part);
            }
            return mac.doFinal();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK has no " + ALGORITHM, e);
        }
    }

    private static void add(Mac mac, byte[] part) {
        mac.update(ByteBuffer.allocate(Integer.BYTES).putInt(part.length).array());
        mac.update(part);
    }

    public static byte[] random(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    /** Nothing for {@link #NONE}. */
    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    /** Says that the other end has another secret, and what to do. */
    public String mismatch() {
        return "the two ends do not have the same secret. "
                + (file == null ? "This one has none" : "This one's is in " + file)
                + "; if they belong together, put the same conf/" + FILE_NAME + " in both homes, and restart them";
    }
}
