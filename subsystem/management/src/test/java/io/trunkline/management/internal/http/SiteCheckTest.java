package io.trunkline.management.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.trunkline.management.spi.access.PortExposure;
import io.trunkline.management.spi.endpoint.HttpEndpoint;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SiteCheckTest {
    @ParameterizedTest
    @CsvSource({
        "127.0.0.1:8778, , 200",
        "[::1]:8778, http://[::1]:8778, 200",
        "LOCALHOST.:1234, , 200",
        "node.example.com:8778, http://node.example.com:8778, 200",
        "a.pods.example.com, , 200",
        "proxy.example.com, https://proxy.example.com, 200",
        "a.b.pods.example.com, , 403",
        "other.example.com:8778, , 403",
        "other.example.com:8778, http://other.example.com:8778, 403",
        "127.0.0.1.example.com, , 403",
        "localhost:8778@other.example.com, , 403",
        "localhost:8778, http://localhost:3000, 403",
        "localhost:8778, https://localhost:8778, 403",
        "localhost:8778, http://other.example.com, 403",
        "localhost:8778, null, 403"
    })
    void onlyTheNodesOwnNamesAndPagesPass(String host, String origin, int status) throws IOException {
        System.setProperty(SiteCheck.HOSTS, "x, Proxy.example.com");
        var check = new SiteCheck(
                new PortExposure(Optional.empty(), () -> Set.of("node.example.com", "*.pods.example.com")));
        System.clearProperty(SiteCheck.HOSTS);
        assertAnswer(check, "GET", "Host: " + host + (origin == null ? "" : "\r\nOrigin: " + origin), status);
    }

    @ParameterizedTest
    @CsvSource({"GET, , 403", "POST, , 200", "GET, none, 200", "GET, cross-site, 403"})
    void aBrowserThatHidesTheCallingSiteMustPost(String method, String site, int status) throws IOException {
        String headers = "User-Agent: Mozilla/5.0" + (site == null ? "" : "\r\nSec-Fetch-Site: " + site);
        assertAnswer(new SiteCheck(PortExposure.PLAIN), method, headers, status);
    }

    private static void assertAnswer(SiteCheck check, String method, String headers, int status) throws IOException {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext(
                        "/", HttpEndpoint.sameSiteOnly(exchange -> HttpReplies.send(exchange, 200, "text/plain", "ok")))
                .getFilters()
                .add(check);
        server.start();
        try (var socket =
                new Socket(InetAddress.getLoopbackAddress(), server.getAddress().getPort())) {
            socket.getOutputStream()
                    .write((method + " / HTTP/1.1\r\nConnection: close\r\n" + headers + "\r\n\r\n").getBytes(UTF_8));
            assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
                    .startsWith("HTTP/1.1 " + status);
        } finally {
            server.stop(0);
        }
    }
}
