package io.trunkline.management.spi.endpoint;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import io.trunkline.base.spi.text.Json;
import io.trunkline.management.internal.http.BasicLogin;
import io.trunkline.management.internal.jolokia.JolokiaHandler;
import io.trunkline.management.spi.access.ManagementAccess;
import io.trunkline.management.spi.audit.AdminAccount;
import io.trunkline.management.spi.audit.AuditLog;
import java.io.InputStreamReader;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jolokia.json.JSONObject;
import org.jolokia.json.parser.JSONParser;
import org.junit.jupiter.api.Test;

/** Users' text survives the JSON that a node writes. */
class JsonTest {
    /** Every control character, and text that only looks like a broken escape. */
    private static final String TEXT =
            IntStream.range(0, ' ').mapToObj(Character::toString).collect(joining()) + "\\u001; \\\\u000? é\\";

    /** An application's MBean. */
    public interface NoteMXBean {
        String getText();
    }

    private record Note(String getText) implements NoteMXBean {}

    @Test
    void inTheAuditLogAndTheHealthPages() throws Exception {
        Map<String, Object> entry = Map.of(TEXT, TEXT);

        assertThat(new JSONParser().parse(Json.write(entry))).isEqualTo(entry);
    }

    @Test
    void inJolokiasAnswers() throws Exception {
        MBeanServer beans = MBeanServerFactory.newMBeanServer();
        beans.registerMBean(new Note(TEXT), new ObjectName("app:type=Note"));
        var gate = new ManagementAccess(
                beans,
                new AdminAccount("word", Optional.empty()),
                new AuditLog(line -> {}, () -> {}, () -> 0, () -> 0));
        var jolokia = new JolokiaHandler(gate);
        HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
        server.createContext(JolokiaHandler.PATH, jolokia).setAuthenticator(new BasicLogin(gate));
        server.start();
        try {
            String url = "http://127.0.0.1:" + server.getAddress().getPort() + "/jolokia/read/app:type=Note/Text";
            URLConnection call = URI.create(url).toURL().openConnection(Proxy.NO_PROXY);
            call.setRequestProperty(
                    "Authorization", "Basic " + Base64.getEncoder().encodeToString("admin:word".getBytes(UTF_8)));
            try (var answer = new InputStreamReader(call.getInputStream(), UTF_8)) {
                assertThat((JSONObject) new JSONParser().parse(answer)).containsEntry("value", TEXT);
            }
        } finally {
            server.stop(0);
            jolokia.close();
        }
    }
}
