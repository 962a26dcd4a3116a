package io.trunkline.it;

import static io.trunkline.it.harness.TestNode.CACHE;
import static io.trunkline.it.harness.TestNode.FACTORY;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import io.trunkline.node.spi.home.Endpoints;
import java.io.File;
import java.io.InvalidClassException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.rmi.registry.LocateRegistry;
import java.rmi.registry.Registry;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.MBeanAttributeInfo;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.jboss.arquillian.test.api.ArquillianResource;
import org.jolokia.json.JSONObject;
import org.jolokia.json.parser.JSONParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The ways into a node: the JMX connector, Jolokia, the pages and {@code trunkline status}. */
public class ManagementIT extends SampleDeployments {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    @ArquillianResource
    private TestNode node;

    @TempDir
    Path temp;

    @Test
    void jmxtermReadsEveryAttributeAndCallsConfig() throws Exception {
        List<String> script = new ArrayList<>();
        List<String> attributes = new ArrayList<>();
        for (String domain : List.of("jgroups.mux:*", "trunkline:*", "trunkline.sample:*")) {
            assertThat(node.jmx().query(domain)).isNotEmpty();
            for (ObjectName name : node.jmx().query(domain)) {
                for (MBeanAttributeInfo attribute :
                        node.jmx().server().getMBeanInfo(name).getAttributes()) {
                    script.add("get -b " + name + " " + attribute.getName());
                    attributes.add(attribute.getName());
                }
            }
        }
        script.add("run -b " + FACTORY + " config");

        String out = jmxterm(node.home().password(), script).assertSucceeded();

        assertThat(Pattern.compile("(?m)^(\\w+) = ").matcher(out).results().map(match -> match.group(1)))
                .containsExactlyElementsOf(attributes)
                .contains("ClusterView", "ServiceView", "StackNames", "Problem", "History");
        assertThat(out).contains((String) node.invoke(FACTORY, "config"));
    }

    @Test
    void jmxtermIsRefusedWithAWrongPassword() throws Exception {
        Trunkline.Result result = jmxterm("wrong", List.of("get -b " + FACTORY + " Domain"));
        assertThat(result.exit()).isNotZero();
        assertThat(result.err()).contains("Authentication failed");
        assertThat(result.out()).doesNotContain("Domain =");
    }

    @Test
    void connectorRefusesMissingCredentialsAndOtherUsers() throws Exception {
        var url = new JMXServiceURL(endpoints().jmxUrl());
        String[] root = {"root", node.home().password()};
        assertThatThrownBy(() -> JMXConnectorFactory.connect(url)).isInstanceOf(SecurityException.class);
        assertThatThrownBy(() -> JMXConnectorFactory.connect(url, Map.of(JMXConnector.CREDENTIALS, root)))
                .isInstanceOf(SecurityException.class);
    }

    @Test
    void connectorReadsOnlyListedClasses() throws Exception {
        var url = new JMXServiceURL(endpoints().jmxUrl());
        assertThatThrownBy(() -> JMXConnectorFactory.connect(url, Map.of(JMXConnector.CREDENTIALS, new ArrayList<>())))
                .hasRootCauseInstanceOf(InvalidClassException.class);
        assertThatThrownBy(() -> node.invoke(CACHE, "get", new File("x")))
                .hasRootCauseInstanceOf(InvalidClassException.class);
    }

    @Test
    void registryTakesNoEntriesFromClients() throws Exception {
        Registry registry = LocateRegistry.getRegistry("127.0.0.1", endpoints().jmxPort());
        assertThatThrownBy(() -> registry.rebind("other", registry.lookup("jmxrmi")))
                .hasRootCauseInstanceOf(InvalidClassException.class);
    }

    @Test
    void jolokiaReadsAndCallsWithThePassword() throws Exception {
        assertThat(json(get("jolokia/read/" + TestNode.STACK + "/ClusterView", password())))
                .containsEntry("value", List.of("A"));
        String put = """
                {"type": "exec", "mbean": "%s", "operation": "put", "arguments": ["ключ", "<b>é"]}
                """.formatted(CACHE);
        assertThat(json(send(request("jolokia/", password()).POST(HttpRequest.BodyPublishers.ofString(put)))))
                .containsEntry("status", 200L);
        assertThat(node.invoke(CACHE, "get", "ключ")).isEqualTo("<b>é");
    }

    @Test
    void channelsCanBeOpenedThroughBothConnectors() throws Exception {
        String operation = "createMultiplexerChannel";
        JSONObject answer = json(get("jolokia/exec/" + FACTORY + "/" + operation + "/tcp/by-http", password()));
        assertThat(answer).containsEntry("status", 200L);
        assertThat(answer.get("value")).asString().contains("by-http");
        assertThat(node.invoke(FACTORY, "createMultiplexerChannel", "tcp", "by-rmi"))
                .asString()
                .contains("by-rmi");
        node.invoke(TestNode.service("by-http"), "close");
        node.invoke(TestNode.service("by-rmi"), "close");
    }

    @Test
    void everyPathButHealthNeedsThePassword() throws Exception {
        for (String path : List.of("", "jolokia/", "jolokia/version", "jolokia/config", "metrics")) {
            assertThat(get(path, "wrong").statusCode()).as(path).isEqualTo(401);
            assertThat(get(path, null).statusCode()).as(path).isEqualTo(401);
        }
        HttpResponse<String> health = get("health", null);
        assertThat(health.statusCode()).isEqualTo(200);
        assertThat(json(health)).containsEntry("status", "UP");
        assertThat(get("health/more", null).statusCode()).isEqualTo(404);
    }

    @Test
    void jolokiaRefusesOtherSitesAndTheJvmsDiagnosticCommands() throws Exception {
        assertThat(send(request("jolokia/version", password()).header("Sec-Fetch-Site", "cross-site"))
                        .statusCode())
                .isEqualTo(403);
        assertThat(send(request("jolokia/version", password()).header("Origin", "http://other.invalid"))
                        .headers()
                        .firstValue("Access-Control-Allow-Origin"))
                .isEmpty();
        assertThat(json(get("jolokia/exec/com.sun.management:type=DiagnosticCommand/vmVersion", password())))
                .containsEntry("status", 403L);
    }

    @Test
    void everyFileThatTheConsolesPageNamesIsServed() throws Exception {
        List<String> links = Pattern.compile("(?:href|src)=\"([^\"]+)\"")
                .matcher(get("", password()).body())
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(links).isNotEmpty();
        for (String link : links) {
            assertThat(get(link, password()).statusCode()).as(link).isEqualTo(200);
        }
    }

    @Test
    void statusShowsViewsAndDeployments() throws Exception {
        assertThat(node.command("status").assertSucceeded())
                .containsPattern("(?m)^tcp .* A$")
                .containsPattern("(?m)^counter +tcp +true +A$")
                .containsPattern("(?m)^sample-chat.sar +STARTED$");

        var status = (JSONObject)
                new JSONParser().parse(node.command("status", "--json").assertSucceeded());
        assertThat((JSONObject) status.get("node")).containsEntry("name", "A").containsEntry("pid", node.pid());
        assertThat(new ArrayList<Object>((List<?>) status.get("services")))
                .anySatisfy(service -> assertThat((JSONObject) service)
                        .containsAllEntriesOf(
                                Map.of("name", "cache", "stack", "tcp", "ready", true, "serviceView", List.of("A"))));
    }

    /** Runs jmxterm in a JVM that has neither our classes nor JGroups'. */
    private Trunkline.Result jmxterm(String password, List<String> script) throws Exception {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> Path.of(entry)
                        .getFileName()
                        .toString()
                        .matches("(jmxterm|jcli|caff|jline|guava|commons-|slf4j-|jcl-over).*\\.jar"))
                .collect(joining(File.pathSeparator));
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        List<String> command =
                new ArrayList<>(List.of(java, "-cp", classPath, "org.cyclopsgroup.jmxterm.boot.CliMain"));
        command.addAll(List.of("-n", "-e", "-l", endpoints().jmxUrl(), "-u", "admin", "-p", password));
        command.addAll(List.of("-i", Files.write(temp.resolve("script"), script).toString()));
        return Trunkline.run(new ProcessBuilder(command));
    }

    private Endpoints endpoints() throws Exception {
        return Endpoints.read(node.home()).orElseThrow();
    }

    private String password() throws Exception {
        return node.home().password();
    }

    private HttpResponse<String> get(String path, String password) throws Exception {
        return send(request(path, password));
    }

    private HttpRequest.Builder request(String path, String password) throws Exception {
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create(endpoints().httpUrl() + path));
        if (password != null) {
            String credentials = Base64.getEncoder().encodeToString(("admin:" + password).getBytes(UTF_8));
            request.header("Authorization", "Basic " + credentials);
        }
        return request;
    }

    private static HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
        return HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }

    private static JSONObject json(HttpResponse<String> response) throws Exception {
        return (JSONObject) new JSONParser().parse(response.body());
    }
}
