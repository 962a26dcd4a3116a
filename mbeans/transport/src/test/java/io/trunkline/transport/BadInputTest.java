package io.trunkline.transport;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.base.spi.secret.SecretProof;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.jgroups.Message;
import org.jgroups.util.ByteArrayDataOutputStream;
import org.jgroups.util.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Speaks the wire format by hand, so it also pins that format. */
class BadInputTest {
    private static final byte[] GREETING = "TRNK\2\0\5group".getBytes(UTF_8);

    @RegisterExtension
    final Cluster cluster = new Cluster();

    @Test
    void badInputClosesOnlyItsOwnConnection() throws Exception {
        List<Member> group = cluster.start(2, "max_frame_size=\"1M\"");
        Member target = group.get(0);
        byte[] valid = body(group.get(1), 99);
        byte[] hugePayload = valid.clone();
        ByteBuffer.wrap(hugePayload).putInt(valid.length - 8, Integer.MAX_VALUE - 8);

        assertThat(repliesUntilClosed(target, "GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8)))
                .isEmpty();
        assertThat(repliesUntilClosed(target, "TRNK\1".getBytes(UTF_8))).isEqualTo("V");
        assertThat(repliesUntilClosed(target, "TRNK\2\0\5other".getBytes(UTF_8)))
                .isEqualTo("G");
        List<byte[]> frames = List.of(
                length(1_000_001),
                length(-1),
                length(0),
                frame(hugePayload),
                frame(Arrays.copyOf(valid, valid.length - 1)),
                frame(Arrays.copyOf(valid, valid.length + 1)));
        for (byte[] frame : frames) {
            assertThat(repliesToAMember(target, frame)).isEmpty();
        }
        var random = new Random(1);
        for (int i = 0; i < 200; i++) {
            byte[] noise = new byte[64];
            random.nextBytes(noise);
            System.arraycopy(valid, 0, noise, 0, i % 6);
            assertThat(repliesToAMember(target, frame(noise))).isEmpty();
        }

        group.get(1).send(null, 0, 4);
        target.awaitNumbers(group.get(1), 1);
        assertThat(target.transport().getRejectedConnections()).isEqualTo(209);
        assertThat(group).allMatch(member -> member.suspected.isEmpty());
        assertThat(cluster.logged("closed a connection"))
                .hasSize(5)
                .anyMatch(line -> line.contains("a frame of 1000001 bytes, and max_frame_size is 1000000"));
    }

    @Test
    void nothingIsDeliveredBeforeTheSecretIsProven() throws Exception {
        List<Member> group = cluster.start(2, "stall_timeout=\"500ms\"");
        Member target = group.get(0);

        repliesUntilClosed(target, GREETING, frame(body(group.get(1), 99)));
        assertThat(repliesUntilClosed(target, GREETING)).isEqualTo("W");

        group.get(1).send(null, 0, 4);
        target.awaitNumbers(group.get(1), 1);
        assertThat(cluster.logged("did not begin by proving")).hasSize(1);
        assertThat(cluster.logged("no handshake within stall_timeout")).hasSize(1);
    }

    @Test
    void framesMayBeSplitAnywhere() throws Exception {
        List<Member> group = cluster.start(2, "");
        try (Socket socket = dialAsMember(group.get(0))) {
            for (byte[] part : List.of(frame(body(group.get(1), 0)), frame(body(group.get(1), 1)))) {
                for (byte next : part) {
                    socket.getOutputStream().write(next);
                    Thread.yield();
                }
            }
            group.get(0).awaitNumbers(group.get(1), 2);
        }
    }

    @Test
    void silentAndSurplusConnectionsAreClosed() throws Exception {
        Member target = cluster.start(1, "stall_timeout=\"500ms\" max_connections=\"1\"")
                .get(0);

        assertThat(repliesUntilClosed(target)).isEmpty();
        assertThat(cluster.logged("no handshake within stall_timeout")).hasSize(1);
        try (Socket first = dial(target)) {
            first.getOutputStream().write(GREETING);
            assertThat(first.getInputStream().read()).isEqualTo('W');
            assertThat(repliesUntilClosed(target)).isEmpty();
            assertThat(cluster.logged("max_connections is 1")).hasSize(1);
        }
    }

    @Test
    void anotherGroupOnASeedIsNamedOnceAndNeverJoined() throws Exception {
        int[] ports = cluster.ports(2);
        Member ours = cluster.create(ports[0], "", ports[0]).connect();
        Member theirs = cluster.create(ports[1], "", ports[0]);
        theirs.channel.connect("another");

        await().until(() -> theirs.peer(ours.port).failures() >= 3);
        assertThat(theirs.channel.getView().size()).isOne();
        assertThat(cluster.logged("different groups")).hasSize(2);
    }

    private static byte[] body(Member sender, int number) throws IOException {
        var out = new ByteArrayDataOutputStream();
        Util.writeMessage(
                Member.message(null, number, 4).setSrc(sender.address()).setFlag(Message.Flag.NO_RELIABILITY),
                out,
                true);
        return Arrays.copyOf(out.buffer(), out.position());
    }

    private static byte[] length(int bytes) {
        return ByteBuffer.allocate(4).putInt(bytes).array();
    }

    private static byte[] frame(byte[] body) {
        return ByteBuffer.allocate(4 + body.length)
                .putInt(body.length)
                .put(body)
                .array();
    }

    private static Socket dial(Member target) throws IOException {
        var socket = new Socket(Cluster.LOOPBACK, target.port);
        socket.setSoTimeout(10_000);
        socket.setTcpNoDelay(true);
        return socket;
    }

    private static Socket dialAsMember(Member target) throws IOException {
        Socket socket = dial(target);
        var out = new PrintStream(socket.getOutputStream());
        out.writeBytes(GREETING);
        var proof = SecretProof.dial(
                ClusterSecret.current(),
                "stack group",
                (InetSocketAddress) socket.getRemoteSocketAddress(),
                out::writeBytes);
        assertThat(socket.getInputStream().read()).isEqualTo('W');
        while (!proof.isComplete()) {
            proof.read((byte) socket.getInputStream().read());
        }
        return socket;
    }

    private static String repliesToAMember(Member target, byte[] frame) throws IOException {
        return repliesUntilClosed(dialAsMember(target), frame);
    }

    private static String repliesUntilClosed(Member target, byte[]... parts) throws IOException {
        return repliesUntilClosed(dial(target), parts);
    }

    private static String repliesUntilClosed(Socket socket, byte[]... parts) throws IOException {
        var replies = new ByteArrayOutputStream();
        try (socket) {
            for (byte[] part : parts) {
                socket.getOutputStream().write(part);
            }
            socket.getInputStream().transferTo(replies);
        } catch (SocketException reset) {
            // Closed with some of our bytes unread.
        }
        return replies.toString(UTF_8);
    }
}
