package io.trunkline.base.spi.secret;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * One end of the exchange by which both ends of a connection prove the {@link ClusterSecret}. It takes bytes in and gives
 * bytes out, so every port uses the same one.
 *
 * <ol>
 *   <li>The dialler, and then the acceptor, sends {@code TRNS}, a version byte and 16 random bytes.
 *   <li>The dialler sends the address that it dialled, in 16 bytes and 2 for the port, and its proof.
 *   <li>The acceptor sends its verdict in one byte, and its own proof if it agrees.
 * </ol>
 *
 * A proof covers the sender's side, the port's purpose, both random numbers and that address. It is therefore useless on
 * any other connection, and to someone who listens on another port and passes the bytes on.
 */
public final class SecretProof {
    private static final byte[] MAGIC = "TRNS".getBytes(US_ASCII);
    private static final byte VERSION = 1;
    private static final int NONCE_BYTES = 16;
    private static final int HOST_BYTES = 16;
    private static final int ADDRESS_BYTES = HOST_BYTES + Short.BYTES;
    private static final int PROOF_BYTES = 32;
    private static final byte AGREED = 'Y';
    private static final byte OTHER_SECRET = 'N';
    private static final byte OTHER_ADDRESS = 'A';

    private interface Step {
        void take(byte[] field) throws ProtocolException;
    }

    private final ClusterSecret secret;
    private final byte[] purpose;
    private final boolean dialling;
    private final List<InetSocketAddress> addresses;
    private final Consumer<byte[]> out;
    private final byte[] ownNonce = ClusterSecret.random(NONCE_BYTES);
    private byte[] otherNonce = {};
    private ByteBuffer field = ByteBuffer.allocate(MAGIC.length);
    private Step step = this::takeMagic;
    private boolean complete;

    private SecretProof(
            ClusterSecret secret,
            String purpose,
            boolean dialling,
            List<InetSocketAddress> addresses,
            Consumer<byte[]> out) {
        this.secret = secret;
        this.purpose = purpose.getBytes(UTF_8);
        this.dialling = dialling;
        this.addresses = addresses;
        this.out = out;
    }

    /** Sends the first bytes at once. {@code dialled} is the socket's remote address. */
    public static SecretProof dial(
            ClusterSecret secret, String purpose, InetSocketAddress dialled, Consumer<byte[]> out) {
        var proof = new SecretProof(secret, purpose, true, List.of(dialled), out);
        proof.sendOpening();
        return proof;
    }

    /** {@code own} has the socket's local address, and any others that are known to lead to this port. */
    public static SecretProof accept(
            ClusterSecret secret, String purpose, List<InetSocketAddress> own, Consumer<byte[]> out) {
        return new SecretProof(secret, purpose, false, own, out);
    }

    /** From then on the bytes are the port's own. */
    public boolean isComplete() {
        return complete;
    }

    /** Takes the next byte from the other end. After an exception, which says why, the connection must be closed. */
    public void read(byte next) throws ProtocolException {
        if (!field.hasRemaining()) {
            throw new ProtocolException("the proof of the secret is over");
        }
        if (!field.put(next).hasRemaining()) {
            step.take(field.array());
        }
    }

    private void expect(int bytes, Step next) {
        field = ByteBuffer.allocate(bytes);
        step = next;
    }

    private void sendOpening() {
        out.accept(join(MAGIC, new byte[] {VERSION}, ownNonce));
    }

    private void takeMagic(byte[] magic) throws ProtocolException {
        if (!dialling) {
            sendOpening();
        }
        if (!Arrays.equals(magic, MAGIC)) {
            throw new ProtocolException("it did not begin by proving the cluster's secret, so it is no Trunkline node,"
                    + " or one of an older release; run the same release on both");
        }
        expect(1, this::takeVersion);
    }

    private void takeVersion(byte[] version) throws ProtocolException {
        if (version[0] != VERSION) {
            throw new ProtocolException(
                    "it proves the secret in version %d, and this node in version %d; run the same release on both"
                            .formatted(version[0], VERSION));
        }
        expect(NONCE_BYTES, this::takeNonce);
    }

    private void takeNonce(byte[] nonce) {
        otherNonce = nonce;
        if (dialling) {
            byte[] dialled = encode(addresses.get(0));
            out.accept(join(dialled, proof(true, dialled)));
            expect(1, verdict -> takeVerdict(verdict[0], dialled));
        } else {
            expect(ADDRESS_BYTES, dialled -> expect(PROOF_BYTES, proof -> judgeDialler(dialled, proof)));
        }
    }

    private void judgeDialler(byte[] dialled, byte[] proof) throws ProtocolException {
        if (!MessageDigest.isEqual(proof, proof(true, dialled))) {
            out.accept(new byte[] {OTHER_SECRET});
            throw new ProtocolException(secret.mismatch());
        }
        if (!secret.equals(ClusterSecret.NONE) && !leadsHere(dialled)) {
            out.accept(new byte[] {OTHER_ADDRESS});
            throw forwarded(dialled);
        }
        complete = true;
        out.accept(join(new byte[] {AGREED}, proof(false, dialled)));
    }

    private boolean leadsHere(byte[] dialled) {
        return addresses.stream().anyMatch(own -> Arrays.equals(encode(own), dialled))
                || ForwardedAddresses.listed().stream().anyMatch(own -> Arrays.equals(encode(own), dialled));
    }

    private void takeVerdict(byte verdict, byte[] dialled) throws ProtocolException {
        if (verdict != AGREED) {
            throw verdict == OTHER_ADDRESS ? forwarded(dialled) : new ProtocolException(secret.mismatch());
        }
        expect(PROOF_BYTES, proof -> {
            if (!MessageDigest.isEqual(proof, proof(false, dialled))) {
                throw new ProtocolException(secret.mismatch());
            }
            complete = true;
        });
    }

    private byte[] proof(boolean ofDialler, byte[] dialled) {
        return secret.derive(
                ofDialler ? "dialler" : "acceptor",
                purpose,
                dialling ? ownNonce : otherNonce,
                dialling ? otherNonce : ownNonce,
                dialled);
    }

    private static ProtocolException forwarded(byte[] dialled) {
        String address = describe(dialled);
        return new ProtocolException(("the connection was made to %s, and passed on to a port with another address; if"
                        + " that is meant to be, run the node that listens with -D%s=%s")
                .formatted(address, ForwardedAddresses.PROPERTY, address));
    }

    /** An IPv4 address takes its IPv6 form. */
    private static byte[] encode(InetSocketAddress address) {
        byte[] host = address.getAddress().getAddress();
        var bytes = ByteBuffer.allocate(ADDRESS_BYTES);
        if (host.length < HOST_BYTES) {
            bytes.position(HOST_BYTES - host.length - Short.BYTES).putShort((short) -1);
        }
        return bytes.put(host).putShort((short) address.getPort()).array();
    }

    private static String describe(byte[] address) {
        try {
            String host =
                    InetAddress.getByAddress(Arrays.copyOf(address, HOST_BYTES)).getHostAddress();
            int port = Short.toUnsignedInt(ByteBuffer.wrap(address).getShort(HOST_BYTES));
            return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
        } catch (UnknownHostException e) {
            throw new AssertionError("any 16 bytes are an address", e);
        }
    }

    private static byte[] join(byte[]... parts) {
        var bytes = ByteBuffer.allocate(
                Arrays.stream(parts).mapToInt(part -> part.length).sum());
        Arrays.stream(parts).forEach(bytes::put);
        return bytes.array();
    }
}
