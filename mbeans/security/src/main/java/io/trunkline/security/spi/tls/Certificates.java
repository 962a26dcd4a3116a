package io.trunkline.security.spi.tls;

import java.net.InetAddress;
import java.security.cert.CertificateParsingException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What a certificate says. */
public final class Certificates {
    /** RFC 5280's numbers for a DNS name and an IP address. */
    private static final Set<Object> HOST_KINDS = Set.of(2, 7);

    private Certificates() {}

    /** Addresses are written as {@link InetAddress#getHostAddress} writes them. */
    public static List<String> hosts(X509Certificate certificate) {
        try {
            Collection<List<?>> names = certificate.getSubjectAlternativeNames();
            return Stream.ofNullable(names)
                    .flatMap(Collection::stream)
                    .filter(name -> HOST_KINDS.contains(name.get(0)))
                    .map(name -> String.valueOf(name.get(1)))
                    .toList();
        } catch (CertificateParsingException e) {
            // Nor could a client read them.
            return List.of();
        }
    }

    public static String describe(X509Certificate certificate) {
        return "%s from %s, for %s, valid until %s"
                .formatted(
                        certificate.getSubjectX500Principal(),
                        certificate.getIssuerX500Principal(),
                        String.join(", ", hosts(certificate)).replace("0:0:0:0:0:0:0:1", "::1"),
                        certificate.getNotAfter().toInstant());
    }
}
