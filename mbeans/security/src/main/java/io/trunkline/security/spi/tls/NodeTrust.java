package io.trunkline.security.spi.tls;

import java.net.Socket;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedTrustManager;

/** Leaves the decision to the JDK, and words a refusal so that an operator can act on it. */
final class NodeTrust extends X509ExtendedTrustManager {
    private interface Check {
        void by(X509ExtendedTrustManager trust) throws CertificateException;
    }

    private final Supplier<X509ExtendedTrustManager> current;

    NodeTrust(Supplier<X509ExtendedTrustManager> current) {
        this.current = current;
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return current.get().getAcceptedIssuers();
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type) throws CertificateException {
        explain(chain, trust -> trust.checkClientTrusted(chain, type));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        explain(chain, trust -> trust.checkClientTrusted(chain, type, socket));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        explain(chain, trust -> trust.checkClientTrusted(chain, type, engine));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type) throws CertificateException {
        explain(chain, trust -> trust.checkServerTrusted(chain, type));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, Socket socket) throws CertificateException {
        explain(chain, trust -> trust.checkServerTrusted(chain, type, socket));
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String type, SSLEngine engine) throws CertificateException {
        explain(chain, trust -> trust.checkServerTrusted(chain, type, engine));
    }

    private void explain(X509Certificate[] chain, Check check) throws CertificateException {
        try {
            check.by(current.get());
        } catch (CertificateException e) {
            String why = "its certificate, for " + chain[0].getSubjectX500Principal() + ", " + fault(chain, e);
            // The names are the peer's text, on their way to a log.
            throw new CertificateException(why.replaceAll("\\p{Cc}", "?"), e);
        }
    }

    private String fault(X509Certificate[] chain, CertificateException refusal) {
        var issuer = chain[chain.length - 1].getIssuerX500Principal();
        if (Stream.of(getAcceptedIssuers())
                .noneMatch(own -> own.getSubjectX500Principal().equals(issuer))) {
            return "is from an authority that is not trusted here, " + issuer;
        }
        Instant until = chain[0].getNotAfter().toInstant();
        return Instant.now().isAfter(until) ? "expired at " + until : "is refused: " + refusal.getMessage();
    }
}
