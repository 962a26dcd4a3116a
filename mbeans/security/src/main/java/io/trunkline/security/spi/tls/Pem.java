package io.trunkline.security.spi.tls;

import io.trunkline.base.spi.text.EncodingException;
import io.trunkline.base.spi.text.TextDecoder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** Reads certificates and keys from PEM files. No error quotes what a file holds. */
public final class Pem {
    private static final int MAX_BYTES = 1 << 20;
    private static final String KEY = "PRIVATE KEY";

    private Pem() {}

    /** One or more, in the file's order. */
    public static List<X509Certificate> certificates(Path file) throws IOException {
        List<X509Certificate> found = new ArrayList<>();
        for (byte[] encoded : blocks(file, "CERTIFICATE")) {
            try {
                found.add((X509Certificate)
                        CertificateFactory.getInstance("X.509").generateCertificate(new ByteArrayInputStream(encoded)));
            } catch (CertificateException e) {
                throw new IOException("certificate %d in %s is damaged".formatted(found.size() + 1, file), e);
            }
        }
        return List.copyOf(found);
    }

    /** Reads the unencrypted PKCS #8 key, EC or RSA, that belongs to a certificate. */
    public static PrivateKey key(Path file, X509Certificate certificate) throws IOException {
        var encoded = new PKCS8EncodedKeySpec(blocks(file, KEY).get(0));
        String algorithm = certificate.getPublicKey().getAlgorithm();
        String problem = "%s is not the EC or RSA key of the certificate of %s"
                .formatted(file, certificate.getSubjectX500Principal());
        try {
            PrivateKey key = KeyFactory.getInstance(algorithm).generatePrivate(encoded);
            var proof = Signature.getInstance(algorithm.equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
            proof.initSign(key);
            byte[] signed = proof.sign();
            proof.initVerify(certificate.getPublicKey());
            if (proof.verify(signed)) {
                return key;
            }
        } catch (GeneralSecurityException e) {
            throw new IOException(problem, e);
        }
        throw new IOException(problem);
    }

    private static List<byte[]> blocks(Path file, String label) throws IOException {
        if (!Files.isRegularFile(file) || !Files.isReadable(file)) {
            throw new IOException(file + (Files.exists(file) ? " cannot be read" : " is missing"));
        }
        byte[] bytes;
        try (InputStream in = Files.newInputStream(file)) {
            bytes = in.readNBytes(MAX_BYTES + 1);
        }
        if (bytes.length > MAX_BYTES) {
            throw new IOException(file + " is larger than 1 MiB");
        }
        String text;
        try {
            text = TextDecoder.decode(bytes, file.toString());
        } catch (EncodingException e) {
            throw new IOException(e.getMessage() + ", in PEM form", e);
        }
        String begin = "-----BEGIN " + label + "-----";
        List<byte[]> blocks = new ArrayList<>();
        for (int at = text.indexOf(begin); at >= 0; at = text.indexOf(begin, at + 1)) {
            int end = text.indexOf("-----END " + label + "-----", at + begin.length());
            if (end < 0) {
                throw new IOException(file + " is cut short");
            }
            try {
                blocks.add(Base64.getDecoder()
                        .decode(text.substring(at + begin.length(), end).replaceAll("\\s", "")));
            } catch (IllegalArgumentException e) {
                throw new IOException(file + " is damaged: a block is not Base64", e);
            }
        }
        if (blocks.isEmpty() && label.equals(KEY) && text.contains(" " + KEY + "-----")) {
            throw new IOException(("%s is encrypted, or not in PKCS #8 form;"
                            + " convert it with 'openssl pkcs8 -topk8 -nocrypt -in OLD -out NEW'")
                    .formatted(file));
        }
        if (blocks.isEmpty()) {
            throw new IOException("%s is not in PEM form: it has no line %s".formatted(file, begin));
        }
        return blocks;
    }
}
