package io.trunkline.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.node.spi.home.Endpoints;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.jolokia.json.JSONObject;
import org.jolokia.json.parser.JSONParser;

/** Reaches a node over HTTP and JMX, as admin or as monitor. */
public record Operator(TestNode node, String user) {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    public String password() throws Exception {
        return user.equals("admin")
                ? node.home().password()
                : node.home().monitorPassword().orElseThrow();
    }

    @SuppressWarnings("BanJNDI") // the test's own node
    public JMXConnector connect() throws Exception {
        return JMXConnectorFactory.connect(
                new JMXServiceURL(Endpoints.read(node.home()).orElseThrow().jmxUrl()),
                Map.of(JMXConnector.CREDENTIALS, new String[] {user, password()}));
    }

    public HttpRequest.Builder request(String path) throws Exception {
        return HttpRequest.newBuilder(
                        URI.create(Endpoints.read(node.home()).orElseThrow().httpUrl() + path))
                .header(
                        "Authorization",
                        "Basic " + Base64.getEncoder().encodeToString((user + ":" + password()).getBytes(UTF_8)));
    }

    public HttpResponse<String> get(String path) throws Exception {
        return HTTP.send(request(path).build(), HttpResponse.BodyHandlers.ofString());
    }

    public JSONObject jolokia(Map<String, Object> body) throws Exception {
        var json = new JSONObject();
        json.putAll(body);
        HttpRequest post = request("jolokia/")
                .POST(HttpRequest.BodyPublishers.ofString(json.toJSONString()))
                .build();
        return (JSONObject) new JSONParser()
                .parse(HTTP.send(post, HttpResponse.BodyHandlers.ofString()).body());
    }

    public JSONObject exec(String mbean, String operation, Object... arguments) throws Exception {
        return jolokia(Map.of("type", "exec", "mbean", mbean, "operation", operation, "arguments", List.of(arguments)));
    }
}
