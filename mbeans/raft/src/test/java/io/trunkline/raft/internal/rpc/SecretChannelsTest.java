package io.trunkline.raft.internal.rpc;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.raft.internal.wire.ReplicationProto.HandOver;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.RatisSettings;
import io.trunkline.raft.spi.Rpc;
import io.trunkline.security.spi.tls.NodeTls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.logging.Logger;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Server;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.thirdparty.io.grpc.StatusRuntimeException;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A gRPC server and clients, set up as those of the replication port are. Those of 0.1.0 were gRPC's own. */
class SecretChannelsTest {
    private static final String GROUP = "group";
    private static final Duration PATIENCE = Duration.ofSeconds(30);
    private static final byte[] GREETING = "TRNR\4".getBytes(US_ASCII);
    private static final String OLDER =
            "it speaks version 1 of the replication protocol, and this node speaks version 4;"
                    + " stop all nodes, and start them again with the same release";

    private final List<String> served = new CopyOnWriteArrayList<>();
    private final List<String> logged = new CopyOnWriteArrayList<>();
    private final Logger log = Logger.getLogger(ConnectionEnd.class.getName());
    /** Its own in each test, as the log names a node only once a minute. */
    private final String otherNode = "node-" + UUID.randomUUID();

    private Server server;

    @TempDir
    Path directory;

    @BeforeEach
    void listen() throws IOException {
        log.setFilter(record -> logged.add(record.getLevel() + " " + record.getMessage()));
        install("ours");
        SecretChannels.enable();
    }

    @AfterEach
    void stop() {
        Optional.ofNullable(server).ifPresent(Server::shutdownNow);
        log.setFilter(null);
        ClusterSecret.install(Optional.empty());
        NodeTls.install(Optional.empty());
    }

    private void install(String name) throws IOException {
        ClusterSecret.install(Optional.of(
                ClusterSecret.read(Files.writeString(directory.resolve(name), "the secret called " + name))));
    }

    /** One self-signed certificate is the authority's and every node's. */
    private void useTls(boolean tls) throws Exception {
        if (!tls) {
            return;
        }
        Path keys = directory.resolve("keys.p12");
        var keytool = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "keytool").toString(), "-keystore", keys.toString());
        keytool.command()
                .addAll(List.of(
                        "-genkeypair -storepass password -keyalg EC -dname CN=a -ext san=ip:127.0.0.1".split(" ")));
        assertThat(keytool.start().waitFor()).isZero();
        var store = KeyStore.getInstance(keys.toFile(), "password".toCharArray());
        writePem(
                NodeTls.KEY_FILE,
                "PRIVATE KEY",
                store.getKey("mykey", "password".toCharArray()).getEncoded());
        for (String file : List.of(NodeTls.AUTHORITY_FILE, NodeTls.CERTIFICATE_FILE)) {
            writePem(file, "CERTIFICATE", store.getCertificate("mykey").getEncoded());
        }
        NodeTls.install(NodeTls.load(directory));
    }

    private void writePem(String file, String label, byte[] bytes) throws IOException {
        Files.writeString(
                directory.resolve(file),
                "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                        .formatted(label, Base64.getMimeEncoder().encodeToString(bytes)));
    }

    private NettyServerBuilder plainGrpcServer() {
        var builder = NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .addService(ServerServiceDefinition.builder(Rpc.service(GROUP))
                        .addMethod(VoterCalls.HAND_OVER.in(GROUP), ServerCalls.asyncUnaryCall((request, out) -> {
                            served.add(request.getSuccessor());
                            out.onNext(VoterCalls.EMPTY);
                            out.onCompleted();
                        }))
                        .build());
        RatisSettings.tls().ifPresent(tls -> builder.sslContext(GrpcUtil.buildSslContextForServer(tls)));
        return builder;
    }

    private void serve() throws IOException {
        server = SecretChannels.protect(plainGrpcServer()).build().start();
    }

    private PeerChannel channelTo(int port) {
        var peer = new GroupPeer(UUID.randomUUID().toString(), otherNode, "127.0.0.1", port);
        AddressBook.put(peer);
        return new PeerChannel(GROUP, peer.id());
    }

    private static HandOver request(String text) {
        return HandOver.newBuilder().setSuccessor(text).build();
    }

    private void call(String text) throws IOException {
        try (PeerChannel channel = channelTo(server.getPort())) {
            channel.call(VoterCalls.HAND_OVER, request(text), PATIENCE, () -> true);
        }
    }

    /** Returns all that the server says before it hangs up. */
    private byte[] dialAndSay(byte[]... parts) throws IOException {
        try (Socket socket = NodeTls.current().isPresent()
                ? NodeTls.current().get().context().getSocketFactory().createSocket("127.0.0.1", server.getPort())
                : new Socket("127.0.0.1", server.getPort())) {
            if (socket instanceof SSLSocket secure) {
                SSLParameters parameters = secure.getSSLParameters();
                parameters.setApplicationProtocols(new String[] {"h2"});
                secure.setSSLParameters(parameters);
            }
            socket.setSoTimeout((int) PATIENCE.toMillis());
            for (byte[] part : parts) {
                socket.getOutputStream().write(part);
            }
            return socket.getInputStream().readAllBytes();
        }
    }

    /** Has this node call a port that answers with these bytes, and waits until the call has failed. */
    private void answerWith(byte[]... parts) throws IOException {
        try (var port = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
                PeerChannel channel = channelTo(port.getLocalPort())) {
            Future<?> answer = channel.ask(VoterCalls.HAND_OVER, request("never read"), PATIENCE);
            try (Socket socket = port.accept()) {
                for (byte[] part : parts) {
                    socket.getOutputStream().write(part);
                }
                assertThatThrownBy(answer::get).rootCause().isInstanceOf(ProtocolException.class);
                assertThat(socket.getInputStream().readAllBytes())
                        .startsWith(GREETING)
                        .asString(US_ASCII)
                        .doesNotContain("PRI *");
            }
        }
    }

    @Test
    void onlyACallerWithTheSecretIsServedAndBothEndsLogAMismatch() throws IOException {
        serve();
        call("member");

        install("theirs");
        assertThatThrownBy(() -> call("stranger"))
                .isInstanceOf(IOException.class)
                .hasRootCauseInstanceOf(ProtocolException.class);
        await().untilAsserted(() -> assertThat(logged)
                .anyMatch(line -> line.startsWith("WARNING Refused") && line.contains(directory + "/ours"))
                .anyMatch(line -> line.startsWith("WARNING Cannot use") && line.contains(directory + "/theirs")));
        assertThat(served).containsExactly("member");
    }

    @Test
    void theRightVersionDoesNotStandInForTheProof() throws IOException {
        serve();
        dialAndSay(GREETING, Release.bytes("dialler"));
        answerWith(GREETING, Release.bytes("acceptor"));

        assertThat(logged).hasSize(2).allMatch(line -> line.contains("did not begin by proving the cluster's secret"));
    }

    @ParameterizedTest(name = "TLS: {0}")
    @ValueSource(booleans = {false, true})
    void aCallerOfTheReleaseIsRefusedAndLoggedOnce(boolean tls) throws Exception {
        useTls(tls);
        serve();
        assertThat(dialAndSay(Release.bytes("dialler"))).startsWith(GREETING);

        var builder =
                NettyChannelBuilder.forAddress("127.0.0.1", server.getPort()).proxyDetector(unused -> null);
        RatisSettings.tls()
                .ifPresentOrElse(
                        it -> builder.sslContext(GrpcUtil.buildSslContextForClient(it)), builder::usePlaintext);
        ManagedChannel plain = builder.build();
        try {
            assertThatThrownBy(() -> ClientCalls.blockingUnaryCall(
                            plain, VoterCalls.HAND_OVER.in(GROUP), CallOptions.DEFAULT, request("old")))
                    .isInstanceOf(StatusRuntimeException.class);
        } finally {
            plain.shutdownNow();
        }
        call("member");

        assertThat(served).containsExactly("member");
        assertThat(logged)
                .singleElement()
                .asString()
                .startsWith("SEVERE Refused a replication connection from /127.0.0.1:")
                .endsWith(OLDER);
    }

    /** The server has the call, as one of the release has Ratis's own. */
    @ParameterizedTest(name = "TLS: {0}")
    @ValueSource(booleans = {false, true})
    void aPortOfTheReleaseServesNothingAndIsNamedOnce(boolean tls) throws Exception {
        useTls(tls);
        server = plainGrpcServer().build().start();
        await().untilAsserted(() -> {
            assertThatThrownBy(() -> call("new")).isInstanceOf(IOException.class);
            assertThat(logged).isNotEmpty();
        });
        assertThatThrownBy(() -> call("new again")).isInstanceOf(IOException.class);

        assertThat(served).isEmpty();
        assertThat(logged)
                .singleElement()
                .asString()
                .startsWith("SEVERE Cannot use")
                .contains(otherNode)
                .endsWith(OLDER);
    }

    @Test
    void theVersionOfAnAnswerIsNamed() throws IOException {
        answerWith(Release.bytes("acceptor"));
        answerWith("TRNR\5".getBytes(US_ASCII));
        answerWith("220 mail".getBytes(US_ASCII));

        assertThat(logged)
                .satisfiesExactly(
                        line -> assertThat(line).contains(otherNode).endsWith(OLDER),
                        line -> assertThat(line).startsWith("SEVERE").contains("it speaks version 5"),
                        line -> assertThat(line).startsWith("WARNING").contains("no Trunkline node"));
    }
}
