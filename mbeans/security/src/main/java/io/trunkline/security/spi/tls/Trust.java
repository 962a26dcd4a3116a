package io.trunkline.security.spi.tls;

import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509ExtendedTrustManager;
import javax.net.ssl.X509TrustManager;

/** Contexts for the client's end of a connection. */
public final class Trust {
    private Trust() {}

    /** Trusts the authorities in a PEM file, and no others. */
    public static SSLContext in(Path authorities) throws IOException {
        return of(Pem.certificates(authorities));
    }

    /** Trusts the JDK's authorities, and the node's. */
    public static SSLContext usual() throws IOException {
        List<X509Certificate> authorities = new ArrayList<>();
        NodeTls.current().ifPresent(node -> authorities.addAll(node.authorities()));
        try {
            var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            factory.init((KeyStore) null);
            authorities.addAll(List.of(((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers()));
        } catch (GeneralSecurityException e) {
            throw new IOException("cannot read the JDK's trust store: " + e.getMessage(), e);
        }
        return of(authorities);
    }

    /** A server that asks for a certificate is shown the node's, if there is one. */
    private static SSLContext of(List<X509Certificate> authorities) throws IOException {
        X509ExtendedTrustManager trust = Credentials.trusting(authorities);
        return context(NodeTls.current().map(NodeTls::keyManager), new NodeTrust(() -> trust));
    }

    static SSLContext context(Optional<KeyManager> keys, TrustManager trust) {
        try {
            var context = SSLContext.getInstance("TLS");
            context.init(keys.stream().toArray(KeyManager[]::new), new TrustManager[] {trust}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JDK has no TLS", e);
        }
    }
}
