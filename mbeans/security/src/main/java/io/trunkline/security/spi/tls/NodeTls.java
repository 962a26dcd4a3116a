package io.trunkline.security.spi.tls;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The TLS credentials of the node in this JVM. They are held statically, since Ratis makes the channels that need them
 * through a service loader, which passes no arguments. Its managers follow a renewal of the files.
 * Between nodes, only the replication port compares a certificate with the peer's address.
 */
public final class NodeTls {
    public static final String AUTHORITY_FILE = "ca.pem";
    public static final String CERTIFICATE_FILE = "node.pem";
    public static final String KEY_FILE = "node.key";
    static final List<String> FILES = List.of(AUTHORITY_FILE, CERTIFICATE_FILE, KEY_FILE);

    private static volatile Optional<NodeTls> current = Optional.empty();

    private final CredentialFiles files;
    private @Nullable SSLContext context;
    private @Nullable Credentials contextOf;

    private NodeTls(CredentialFiles files) {
        this.files = files;
    }

    /** Nothing, if the node runs without TLS. */
    public static Optional<NodeTls> current() {
        return current;
    }

    /** Applies to the ports that are opened from now on. */
    public static void install(Optional<NodeTls> credentials) {
        current = credentials;
    }

    /** Gives nothing if the directory has none of the three files, and fails if it has some, or they do not fit. */
    public static Optional<NodeTls> load(Path directory) throws IOException {
        return FILES.stream().allMatch(name -> Files.notExists(directory.resolve(name)))
                ? Optional.empty()
                : Optional.of(new NodeTls(new CredentialFiles(directory)));
    }

    /** Reads the files again if they have changed. It waits for the disk. */
    public void refresh() {
        files.refresh();
    }

    public X509Certificate certificate() {
        return files.current().chain.get(0);
    }

    public KeyManager keyManager() {
        return new NodeKeys(files);
    }

    public TrustManager trustManager() {
        return new NodeTrust(() -> files.current().trust);
    }

    public List<X509Certificate> authorities() {
        return List.of(files.current().trust.getAcceptedIssuers());
    }

    /**
     * Shows the node's certificate, and trusts its authorities alone. It is a new one after each renewal, so that no
     * session is resumed under an authority that has been dropped. An older one shows the new certificate too.
     */
    public synchronized SSLContext context() {
        Credentials latest = files.current();
        if (context == null || !latest.equals(contextOf)) {
            contextOf = latest;
            context = Trust.context(Optional.of(keyManager()), trustManager());
        }
        return context;
    }
}
