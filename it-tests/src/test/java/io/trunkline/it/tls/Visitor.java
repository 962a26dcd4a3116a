package io.trunkline.it.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.client.TrunklineClient;
import io.trunkline.client.TrunklineException;
import io.trunkline.security.spi.tls.NodeTls;
import io.trunkline.security.spi.tls.Pem;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import javax.rmi.ssl.SslRMIClientSocketFactory;

/** Runs on a machine of the lab, and tries a node's ports without credentials and then with them. A mistake ends it. */
final class Visitor {
    private static final int PATIENCE_MILLIS = 30_000;
    private static final int REPLICATION_PORT = 7860;
    private static final byte[] AMQP = {'A', 'M', 'Q', 'P', 0, 1, 0, 0};

    private final String host;

    private Visitor(String host) {
        this.host = host;
    }

    /** Takes the node's address, its admin's and ann's passwords, and its ports for other nodes. */
    public static void main(String[] arguments) throws Exception {
        var visitor = new Visitor(arguments[0]);
        for (String port : arguments[3].split(",")) {
            visitor.tryAsNode(Integer.parseInt(port));
        }
        for (String port : (arguments[3] + ",5672,8778,9999").split(",")) {
            visitor.expectRenewed(Integer.parseInt(port));
        }
        visitor.tryAmqp(arguments[2]);
        visitor.tryHttp(arguments[1]);
        visitor.tryJmx(arguments[1]);
    }

    private SSLSocket connect(SSLContext context, int port) throws IOException {
        var socket = (SSLSocket) context.getSocketFactory().createSocket(host, port);
        socket.setSoTimeout(PATIENCE_MILLIS);
        if (port == REPLICATION_PORT) {
            // Without this, gRPC hangs up whatever the certificate.
            SSLParameters parameters = socket.getSSLParameters();
            parameters.setApplicationProtocols(new String[] {"h2"});
            socket.setSSLParameters(parameters);
        }
        return socket;
    }

    /** All that a port says to this before it hangs up. */
    private static byte[] answer(Socket socket, byte[] greeting) throws IOException {
        try (socket) {
            socket.setSoTimeout(PATIENCE_MILLIS);
            socket.getOutputStream().write(greeting);
            return socket.getInputStream().readAllBytes();
        }
    }

    private void tryAsNode(int port) throws Exception {
        assertThat(answer(new Socket(host, port), "TRNK\2\0\3tcp".getBytes(UTF_8)))
                .as("plain at %d", port)
                .hasSizeLessThan(9)
                .isNotEqualTo(new byte[] {'W'});

        // This one trusts the cluster, and has its own certificate from elsewhere.
        NodeTls foreign = NodeTls.load(Path.of("foreign")).orElseThrow();
        for (SSLContext context : List.of(SSLContext.getDefault(), foreign.context())) {
            try (SSLSocket socket = connect(context, port)) {
                assertThatThrownBy(() -> socket.getInputStream().read())
                        .as("port %d", port)
                        .isInstanceOf(IOException.class)
                        .isNotInstanceOf(SocketTimeoutException.class);
            }
        }
        try (SSLSocket member = connect(member(), port)) {
            member.startHandshake();
            member.setSoTimeout(300);
            try {
                assertThat(member.getInputStream().read())
                        .as("a greeting at %d", port)
                        .isNotNegative();
            } catch (SocketTimeoutException e) {
                // It waits for ours, so it has taken the certificate.
            }
        }
    }

    /** The manual has renewed the node's certificate while it ran. */
    private void expectRenewed(int port) throws IOException {
        try (SSLSocket socket = connect(member(), port)) {
            assertThat(socket.getSession().getPeerCertificates())
                    .as("port %d", port)
                    .containsExactlyElementsOf(Pem.certificates(Path.of("trunkline-authority/nodes/a/node.pem")));
        }
    }

    private static SSLContext member() throws IOException {
        return NodeTls.load(Path.of("trunkline-authority/nodes/c"))
                .orElseThrow()
                .context();
    }

    private void tryAmqp(String password) throws Exception {
        assertThat(answer(new Socket(host, 5672), AMQP))
                .as("the header that asks for TLS")
                .containsExactly('A', 'M', 'Q', 'P', 2, 1, 0, 0);
        assertThat(answer(connect(SSLContext.getDefault(), 5672), AMQP))
                .as("the header that asks for SASL")
                .containsExactly('A', 'M', 'Q', 'P', 3, 1, 0, 0);
        String url = "amqps://" + host;
        assertThatThrownBy(() -> TrunklineClient.connect(url)).isInstanceOf(TrunklineException.class);
        assertThatThrownBy(() -> TrunklineClient.connect(url, "ann", "wrong")).isInstanceOf(TrunklineException.class);
        TrunklineClient.builder(url)
                .trust(Path.of("trunkline-authority/ca.pem"))
                .user("ann", password)
                .connect()
                .close();
    }

    private void tryHttp(String password) throws Exception {
        byte[] request = "GET /health HTTP/1.0\r\n\r\n".getBytes(UTF_8);
        assertThat(new String(answer(new Socket(host, 8778), request), UTF_8)).doesNotContain("HTTP");
        for (String path : List.of("/", "/jolokia/version", "/metrics")) {
            assertThat(status(path, "wrong")).as(path).isEqualTo(401);
        }
        assertThat(status("/jolokia/version", password)).isEqualTo(200);
    }

    private int status(String path, String password) throws IOException {
        var request = (HttpsURLConnection)
                URI.create("https://" + host + ":8778" + path).toURL().openConnection();
        request.setRequestProperty(
                "Authorization", "Basic " + Base64.getEncoder().encodeToString(("admin:" + password).getBytes(UTF_8)));
        return request.getResponseCode();
    }

    private void tryJmx(String password) throws Exception {
        var url = new JMXServiceURL("service:jmx:rmi:///jndi/rmi://" + host + ":9999/jmxrmi");
        Map<String, Object> environment =
                new HashMap<>(Map.of(JMXConnector.CREDENTIALS, new String[] {"admin", password}));
        assertThatThrownBy(() -> JMXConnectorFactory.connect(url, environment))
                .as("a plain registry")
                .isInstanceOf(IOException.class);
        environment.put("com.sun.jndi.rmi.factory.socket", new SslRMIClientSocketFactory());
        JMXConnectorFactory.connect(url, environment).close();
        environment.remove(JMXConnector.CREDENTIALS);
        assertThatThrownBy(() -> JMXConnectorFactory.connect(url, environment)).isInstanceOf(SecurityException.class);
    }
}
