package io.trunkline.node.internal.certificate;

import io.trunkline.security.spi.tls.Certificates;
import io.trunkline.security.spi.tls.NodeTls;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;

public record ManagedCertificate(NodeTls tls) implements CertificateMXBean {
    @Override
    public String getSubject() {
        return tls.certificate().getSubjectX500Principal().toString();
    }

    @Override
    public String getIssuer() {
        return tls.certificate().getIssuerX500Principal().toString();
    }

    @Override
    public List<String> getHosts() {
        return Certificates.hosts(tls.certificate());
    }

    @Override
    public String getNotAfter() {
        return end().toString();
    }

    @Override
    public long getDaysLeft() {
        return Math.floorDiv(Duration.between(Instant.now(), end()).toSeconds(), TimeUnit.DAYS.toSeconds(1));
    }

    private Instant end() {
        return tls.certificate().getNotAfter().toInstant();
    }
}
