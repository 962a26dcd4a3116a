package io.trunkline.it.tls;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.apps.Echo;
import io.trunkline.it.guide.GuideShell;
import io.trunkline.it.harness.Lab;
import io.trunkline.it.harness.Lab.Machine;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.Trunkline;
import io.trunkline.node.spi.home.Home;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Sets up a cluster with the commands of docs/guide/cluster.md, as they stand there, and then tests its ports. */
@Tag("slow")
class SecurityManualIT {
    private static final Pattern BLOCK = Pattern.compile("(?s)```sh\n# on ([^\n]+)\n(.*?)```");
    private static final String PASSWORD = "ann's password";
    private static final String NODE_PORTS = "7800,7810,7820,7830,7860";
    private static final String CURL =
            "curl -sS --cacert trunkline-home/conf/tls/ca.pem -u admin:$(cat trunkline-home/conf/admin.password) https://$ADDRESS:8778/jolokia/read/";

    @TempDir
    Path temp;

    private Lab lab;
    private Machine desk;
    private final List<Machine> nodes = new ArrayList<>();

    @AfterEach
    void close() {
        if (lab != null) {
            lab.close();
        }
    }

    @Test
    void theManualGivesAClusterThatAdmitsOnlyThoseWithCredentials() throws Exception {
        lab = new Lab(temp);
        desk = lab.add("desk", "192.0.2.9");
        for (String name : List.of("a", "b", "c")) {
            nodes.add(lab.add(name, "192.0.2." + (nodes.size() + 1)));
        }
        Machine a = nodes.get(0);
        Files.writeString(a.directory().resolve("ann.password"), PASSWORD + "\n");

        followTheManual();
        awaitOutput(a, "Connected to router b", "Connected to router c", "conf/tls again");
        useEveryStack();

        assertThat(lab.run(a, "ss -Hltn | awk '{print $4}' | sed 's/.*://'")
                        .assertSucceeded()
                        .lines())
                .as("the ports that are tried")
                .containsExactlyInAnyOrder((NODE_PORTS + ",5672,8778,9999").split(","));
        visit(a);
        lab.run(a, "trunkline publish '$stores' --no-body -p operation=DELETE -p name=orders --user anonymous")
                .assertRefused(1, "'anonymous' is refused");
        assertThat(lab.run(a, CURL + "trunkline:type=Queue,name=orders/Depth").assertSucceeded())
                .contains("\"value\":1");

        // The user and the queue have reached another node, over the replication port.
        assertThat(lab.run(
                                nodes.get(2),
                                "trunkline subscribe orders --count 1 --user ann --password-file ../192.0.2.1/ann.password")
                        .assertSucceeded())
                .contains("hello");

        tryToJoin("", "it uses TLS, and this node has no certificate", "192.0.2.9: it does not use TLS");
        tryToJoin(
                "trunkline tls issue --authority other x=$ADDRESS; trunkline tls install other/nodes/x;",
                "is from an authority that is not trusted here",
                "192.0.2.9: it refused this node's certificate");
        assertThat(Lab.output(a)).doesNotContain("member desk");
    }

    private void followTheManual() throws Exception {
        String manual = Files.readString(Trunkline.CHECKOUT.resolve("docs/guide/cluster.md"));
        int followed = 0;
        for (Matcher block = BLOCK.matcher(manual); block.find(); followed++) {
            String script = block.group(2);
            switch (block.group(1)) {
                case "your own machine" -> lab.run(desk, script).assertSucceeded();
                case "a" -> lab.run(nodes.get(0), script).assertSucceeded();
                case "every node" -> {
                    for (Machine node : nodes) {
                        lab.launch(node, script);
                    }
                    // A node is ready before the group is founded, which a command would wait only 15 s for.
                    nodes.forEach(node -> awaitOutput(node, "Trunkline ready", "are served by the leader"));
                }
                default -> throw new AssertionError("there is no machine '" + block.group(1) + "'");
            }
        }
        assertThat(followed)
                .as("all blocks but the installation, which ArchiveIT runs")
                .isEqualTo(GuideShell.blocks("docs/guide/cluster.md", "sh").size() - 1);
    }

    private static void awaitOutput(Machine machine, String... parts) {
        eventually().untilAsserted(() -> assertThat(Lab.output(machine)).contains(parts));
    }

    private void useEveryStack() {
        for (Machine node : nodes) {
            for (String stack : List.of("tcp-nio", "udp")) {
                Path archive = node.directory().resolve("trunkline-home/deployments/" + stack + ".sar");
                Sars.of(stack, Echo.class, Map.of("Stack", stack))
                        .as(ZipExporter.class)
                        .exportTo(archive.toFile());
            }
        }
        for (String stack : List.of("tcp", "tcp-nio", "udp")) {
            eventually().untilAsserted(() -> assertThat(
                            lab.run(nodes.get(0), CURL + "jgroups.mux:type=Stack,name=" + stack + "/ClusterView")
                                    .out())
                    .contains("\"a\"", "\"b\"", "\"c\""));
        }
    }

    private void visit(Machine node) throws Exception {
        Path foreign = Files.move(
                Issued.files(temp.resolve("elsewhere"), "x"), desk.directory().resolve("foreign"));
        Files.writeString(
                foreign.resolve("ca.pem"),
                Files.readString(foreign.resolve("ca.pem"))
                        + Files.readString(desk.directory().resolve("trunkline-authority/ca.pem")));
        Files.writeString(
                desk.directory().resolve("arguments"),
                "-cp \"%s\" %s %s %s \"%s\" %s"
                        .formatted(
                                Stream.of(System.getProperty("java.class.path").split(":"))
                                        .map(entry ->
                                                Path.of(entry).toAbsolutePath().toString())
                                        .collect(Collectors.joining(":")),
                                Visitor.class.getName(),
                                node.address(),
                                new Home(node.directory().resolve("trunkline-home")).password(),
                                PASSWORD,
                                NODE_PORTS));
        lab.run(
                        desk,
                        "\"$JAVA_HOME/bin/java\" $JAVA_OPTS -Djavax.net.ssl.trustStore=trunkline-authority/truststore.jks @arguments")
                .assertSucceeded();
    }

    private void tryToJoin(String preparation, String itsLog, String clustersLog) throws Exception {
        Process outsider = lab.launch(
                desk,
                preparation
                        + "exec trunkline run --name $NAME --bind $ADDRESS --seeds 192.0.2.1:7800 --no-samples --insecure");
        awaitOutput(desk, "Trunkline ready", itsLog);
        awaitOutput(nodes.get(0), clustersLog);
        assertThat(Lab.output(desk)).doesNotContain("member a ");
        outsider.destroyForcibly().waitFor();
    }
}
