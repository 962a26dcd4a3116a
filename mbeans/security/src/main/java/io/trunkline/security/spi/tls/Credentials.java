package io.trunkline.security.spi.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;

/** One reading of a node's three files. Not a record, whose text would show the key. */
final class Credentials {
    final List<X509Certificate> chain;
    final PrivateKey key;
    final X509ExtendedTrustManager trust;

    Credentials(Path directory) throws IOException {
        Path certificate = directory.resolve(NodeTls.CERTIFICATE_FILE);
        Path authority = directory.resolve(NodeTls.AUTHORITY_FILE);
        chain = Pem.certificates(certificate);
        key = Pem.key(directory.resolve(NodeTls.KEY_FILE), chain.get(0));
        trust = trusting(Pem.certificates(authority));
        Instant from = chain.get(0).getNotBefore().toInstant();
        Instant until = chain.get(0).getNotAfter().toInstant();
        if (Instant.now().isAfter(until)) {
            throw new IOException(certificate + " expired at " + until);
        }
        if (Instant.now().isBefore(from)) {
            throw new IOException(certificate + " is not valid before " + from + "; check this machine's clock");
        }
        try {
            X509Certificate[] own = chain.toArray(X509Certificate[]::new);
            trust.checkClientTrusted(own, key.getAlgorithm());
            trust.checkServerTrusted(own, "UNKNOWN");
        } catch (GeneralSecurityException e) {
            throw new IOException(
                    "%s is not a certificate for both server and client use from an authority in %s: %s"
                            .formatted(certificate, authority, e.getMessage()),
                    e);
        }
    }

    static X509ExtendedTrustManager trusting(List<X509Certificate> authorities) throws IOException {
        try {
            var store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (X509Certificate authority : authorities) {
                store.setCertificateEntry("authority-" + store.size(), authority);
            }
            var factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            return (X509ExtendedTrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException e) {
            throw new IOException("this JDK cannot check certificates: " + e.getMessage(), e);
        }
    }

    String alias() {
        return Integer.toHexString(chain.get(0).hashCode());
    }
}
