package io.trunkline.it.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.cli.internal.tls.KeyFiles;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import io.trunkline.node.spi.home.Home;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanParameterInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Gives an existing home a certificate and secrets of every kind, and looks for them wherever the node shows anything. */
@Tag("slow")
class SecretsIT {
    private static final String SECRET = "hunter2";
    private static final Pattern DUMPS =
            Pattern.compile("(dump|print|query|vmSystemProp|vmCommandLine|vmInfo|threadPrint|toString).*");

    @TempDir
    Path temp;

    private final Map<String, String> shown = new TreeMap<>();

    @Test
    void noLogDumpOrAttributeShowsASecret() throws Exception {
        try (var cluster = new TestCluster(SecretsIT.class, 1)) {
            TestNode node = cluster.node("A");
            Home home = node.prepareHome(true);
            Path descriptor = home.deployments().resolve("multiplexer-service.xml");
            Files.writeString(
                    descriptor,
                    Files.readString(descriptor)
                            .replace(
                                    "</mbean>",
                                    "<attribute name='ExposeProtocols'>true</attribute><attribute name='ExposeChannels'>true</attribute></mbean>"));
            node.editStacks(
                    xml -> xml.replace("direct_delivery=", "diag.passcode=\"${probe.passcode}\" direct_delivery="));
            KeyFiles.install(Issued.files(temp, "A"), home);
            Path password = Files.writeString(temp.resolve("password"), SECRET + "-of-ann");
            node.command("user", "add", "ann", "--password-file", password).assertSucceeded();

            List<String> run = List.of(
                    "-Dtrunkline.log.level=TRACE",
                    "-Dprobe.passcode=a;b " + SECRET,
                    "-Ddb.url=jdbc:x://me:" + SECRET + "@db/x");
            node.start(run.toArray(String[]::new));
            node.command("user", "add", "bob", "--password-file", password).assertSucceeded();
            node.command("publish", "q", "hello", "--user", "bob", "--password-file", password)
                    .assertSucceeded();
            node.command(
                            "router",
                            "connector",
                            "create",
                            "127.0.0.1:" + node.port(5672),
                            "--role",
                            "broker",
                            "--tls",
                            "--user",
                            "ann",
                            "--password-file",
                            password)
                    .assertSucceeded();
            Trunkline.eventually().until(() -> "connected"
                    .equals(node.get(
                            node.jmx()
                                    .query("trunkline:type=Connector,*")
                                    .get(0)
                                    .toString(),
                            "State")));
            String admin = "admin:" + home.password();
            for (String path : List.of(
                    "metrics",
                    "jolokia/read/java.lang:type=Runtime",
                    "jolokia/read/jgroups.mux:*",
                    "jolokia/exec/trunkline:type=Access/changePassword/bob/" + SECRET)) {
                String url = "https://127.0.0.1:" + node.port(8778) + "/" + path;
                String answer = Trunkline.run(new ProcessBuilder(
                                "curl", "-sS", "--noproxy", "*", "--cacert", temp + "/ca.pem", "-u", admin, url))
                        .assertSucceeded();
                // Jolokia's answer to an operation repeats the caller's own arguments.
                shown.put(path, path.contains("exec") ? "" : answer);
            }
            readAllMBeans(node.jmx().server());
            assertThat(shown.keySet())
                    .anyMatch(place -> place.endsWith(".passcode"))
                    .anyMatch(place -> place.endsWith("printProtocolSpec"));
            node.terminate();
            shown.put("output", node.output());
            try (Stream<Path> logs = Files.list(home.logFile().getParent())) {
                for (Path log : logs.filter(Files::isRegularFile).toList()) {
                    shown.put(log.toString(), Files.readString(log));
                }
            }

            String key = Files.readAllLines(home.tls().resolve("node.key")).get(2);
            List<String> secrets =
                    List.of(SECRET, home.password(), key, Base64.getEncoder().encodeToString(admin.getBytes(UTF_8)));
            assertThat(secrets.stream().flatMap(this::placesThatShow)).isEmpty();
        }
    }

    private Stream<String> placesThatShow(String secret) {
        return shown.entrySet().stream().flatMap(place -> place.getValue()
                .lines()
                .filter(line -> line.contains(secret))
                .limit(20)
                .map(line -> place.getKey() + ": "
                        + line.substring(Math.max(0, line.indexOf(secret) - 200), line.indexOf(secret)) + "\n"));
    }

    private void readAllMBeans(MBeanServerConnection server) throws Exception {
        for (ObjectName name : server.queryNames(null, null)) {
            for (MBeanAttributeInfo attribute : server.getMBeanInfo(name).getAttributes()) {
                note(name + " " + attribute.getName(), () -> server.getAttribute(name, attribute.getName()));
            }
            for (MBeanOperationInfo operation : server.getMBeanInfo(name).getOperations()) {
                String[] types = Stream.of(operation.getSignature())
                        .map(MBeanParameterInfo::getType)
                        .toArray(String[]::new);
                if (DUMPS.matcher(operation.getName()).matches()
                        && Stream.of(types).allMatch("boolean"::equals)) {
                    Object[] arguments = Collections.nCopies(types.length, true).toArray();
                    note(
                            name + " " + operation.getName(),
                            () -> server.invoke(name, operation.getName(), arguments, types));
                }
            }
        }
        var router = new ObjectName("trunkline:type=Router");
        note(
                "connectors",
                () -> server.invoke(
                        router, "queryEntities", new Object[] {"connector"}, new String[] {"java.lang.String"}));
    }

    private void note(String place, Callable<Object> reading) {
        try {
            shown.put(place, Arrays.deepToString(new Object[] {reading.call()}));
        } catch (Exception e) {
            shown.put(place, e.toString());
        }
    }
}
