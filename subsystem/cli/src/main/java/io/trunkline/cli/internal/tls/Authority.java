package io.trunkline.cli.internal.tls;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.NodeException;
import io.trunkline.security.spi.tls.Certificates;
import io.trunkline.security.spi.tls.NodeTls;
import io.trunkline.security.spi.tls.Pem;
import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A directory with a cluster's authority, and under {@code nodes/} the last files that it issued to each node. */
public final class Authority implements Closeable {
    private static final String KEY = "ca.key";
    private static final String TRUST_STORE = "truststore.jks";

    private final Path directory;
    private final FileChannel lock;

    /** Waits for other commands in that directory, so that two cannot each create an authority there. */
    public Authority(Path directory) throws IOException {
        try {
            this.directory = DurableFiles.createDirectories(directory);
            lock = FileChannel.open(directory.resolve(".lock"), StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new IOException(
                    NodeException.describe(e) + "; name a directory that you can write to with --authority", e);
        }
        lock.lock();
    }

    /** Whether there is any trace of one. Half an authority is for the operator to restore, not for us to replace. */
    public static boolean existsIn(Path directory) {
        return Stream.of(KEY, NodeTls.AUTHORITY_FILE).anyMatch(name -> Files.exists(directory.resolve(name)));
    }

    /** Returns false if it is there already. */
    public boolean create(Instant now) throws IOException, GeneralSecurityException {
        if (existsIn(directory)) {
            return false;
        }
        Signer signer = Signer.newAuthority(now);
        var store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setCertificateEntry("trunkline", signer.certificate);
        var bytes = new ByteArrayOutputStream();
        // It holds nothing secret, and this format can be read without the password that it must be given.
        store.store(bytes, "changeit".toCharArray());
        DurableFiles.writeForAll(directory.resolve(TRUST_STORE), bytes.toByteArray());
        save(signer, directory.resolve(KEY), directory.resolve(NodeTls.AUTHORITY_FILE));
        return true;
    }

    public Path directoryOf(String node) {
        return directory.resolve("nodes").resolve(node);
    }

    /** Replaces what that node was issued before, which stays valid. The first in ca.pem signs, and all are trusted. */
    public X509Certificate issue(Subject node, Instant now, Duration life)
            throws CommandException, IOException, GeneralSecurityException {
        Path trusted = directory.resolve(NodeTls.AUTHORITY_FILE);
        X509Certificate own = Pem.certificates(trusted).get(0);
        if (own.getBasicConstraints() < 0 || own.getNotAfter().toInstant().isBefore(now)) {
            throw new CommandException("the first certificate in " + trusted
                    + " has expired, or is not a CA certificate; give --authority a new directory");
        }
        Signer issued = new Signer(own, Pem.key(directory.resolve(KEY), own)).issue(node, now, life);
        Path to = directoryOf(node.name());
        DurableFiles.writeForAll(to.resolve(NodeTls.AUTHORITY_FILE), Files.readAllBytes(trusted));
        save(issued, to.resolve(NodeTls.KEY_FILE), to.resolve(NodeTls.CERTIFICATE_FILE));
        return issued.certificate;
    }

    /** The nodes with these names, or all, as their last certificates describe them. */
    public List<Subject> issued(List<String> names) throws CommandException, IOException {
        List<String> known = List.of();
        if (Files.isDirectory(directory.resolve("nodes"))) {
            try (Stream<Path> folders = Files.list(directory.resolve("nodes"))) {
                known = folders.filter(folder -> Files.exists(folder.resolve(NodeTls.CERTIFICATE_FILE)))
                        .map(folder -> folder.getFileName().toString())
                        .sorted()
                        .toList();
            }
        }
        if (known.isEmpty() || !known.containsAll(names)) {
            throw new CommandException(
                    "the authority in %s has certificates for %s only; use 'trunkline tls issue' for others"
                            .formatted(directory, known));
        }
        List<Subject> nodes = new ArrayList<>();
        for (String name : names.isEmpty() ? known : names) {
            X509Certificate last = Pem.certificates(directoryOf(name).resolve(NodeTls.CERTIFICATE_FILE))
                    .get(0);
            nodes.add(new Subject(name, Certificates.hosts(last)));
        }
        return nodes;
    }

    private static void save(Signer signer, Path key, Path certificate) throws IOException, GeneralSecurityException {
        DurableFiles.write(key, KeyFiles.pem("PRIVATE KEY", signer.key.getEncoded()));
        DurableFiles.writeForAll(certificate, KeyFiles.pem("CERTIFICATE", signer.certificate.getEncoded()));
    }

    @Override
    public void close() throws IOException {
        lock.close();
    }
}
