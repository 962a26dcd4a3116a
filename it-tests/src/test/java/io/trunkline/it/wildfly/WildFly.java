package io.trunkline.it.wildfly;

import static io.trunkline.it.harness.Trunkline.eventually;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import io.trunkline.kernel.spi.content.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;

/**
 * The one WildFly process that all these tests share, with Trunkline installed as the manual says. It takes the place
 * of node A in a cluster of two. Its files, the log among them, stay in {@code target/wildfly-server}.
 */
public final class WildFly {
    /** Set by the Maven profile. */
    public static final String HOME_PROPERTY = "wildfly.home";

    public static final String SUBSYSTEM = "/subsystem=trunkline";

    private static final Path BASE = Trunkline.CHECKOUT.resolve("it-tests/target/wildfly-server");
    private static CompletableFuture<WildFly> shared;

    private final Path home = Path.of(System.getProperty(HOME_PROPERTY));
    private final TestCluster cluster = new TestCluster(WildFly.class, 2);
    private final Cli cli;
    private JMXConnector jmx;

    private WildFly() throws Exception {
        unpack();
        launch();
        install();
        cli = new Cli(home, port(9999));
        assertThat(awaitRunning()).isEqualTo("[]");
    }

    /** A server that did not come up is not tried again. */
    public static synchronized WildFly shared() {
        if (shared == null) {
            try {
                shared = CompletableFuture.completedFuture(new WildFly());
            } catch (Exception | AssertionError e) {
                shared = CompletableFuture.failedFuture(e);
            }
        }
        return shared.join();
    }

    public Cli cli() {
        return cli;
    }

    public MBeanServerConnection jmx() throws IOException {
        return jmx.getMBeanServerConnection();
    }

    public Object get(String mbean, String attribute) throws Exception {
        return jmx().getAttribute(new ObjectName(mbean), attribute);
    }

    public Object invoke(String mbean, String operation, String... arguments) throws Exception {
        String[] signature =
                Collections.nCopies(arguments.length, String.class.getName()).toArray(String[]::new);
        return jmx().invoke(new ObjectName(mbean), operation, arguments, signature);
    }

    public boolean has(String mbean) throws Exception {
        return jmx().isRegistered(new ObjectName(mbean));
    }

    /** The stand-alone node of the cluster, which does not run until it is started. */
    public TestNode peer() {
        return cluster.node("B");
    }

    public int port(int defaultPort) {
        return cluster.node("A").port(defaultPort);
    }

    public Path home() {
        return home;
    }

    public Path file(String name) {
        return BASE.resolve(name);
    }

    public Path export(Archive<?> archive) throws IOException {
        Path file = Files.createDirectories(file("archives")).resolve(archive.getName());
        archive.as(ZipExporter.class).exportTo(file.toFile(), true);
        return file;
    }

    /** The operation that deploys a file as it is. */
    public static String deploying(Path file) {
        return "/deployment=%s:add(enabled=true,content=[{url=\"%s\"}])".formatted(file.getFileName(), file.toUri());
    }

    public void undeploy(String name) throws Exception {
        cli.run("/deployment=" + name + ":remove");
    }

    public void install() throws Exception {
        Trunkline.run(script(
                        "jboss-cli.sh",
                        "--connect",
                        "--controller=127.0.0.1:" + port(9999),
                        "--file=" + home.resolve("bin/trunkline-install.cli")))
                .assertSucceeded();
    }

    public void reload() throws Exception {
        assertThat(reloadForErrors()).isEqualTo("[]");
    }

    /** Returns the list of the boot's errors. */
    public String reloadForErrors() throws Exception {
        jmx.close();
        cli.type(List.of("reload"));
        return awaitRunning();
    }

    private String awaitRunning() throws Exception {
        eventually().until(() -> cli.run(":read-attribute(name=server-state)").equals("running"));
        jmx = cli.jmx();
        return cli.run("/core-service=management:read-boot-errors");
    }

    private void unpack() throws IOException {
        for (Path old : List.of(BASE, home.resolve("modules/io/trunkline"))) {
            if (Files.exists(old)) {
                FileTrees.delete(old);
            }
        }
        Path configuration = Files.createDirectories(file("configuration"));
        Files.createDirectories(file("deployments"));
        try (Stream<Path> files = Files.list(home.resolve("standalone/configuration"))) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Files.copy(file, configuration.resolve(file.getFileName()));
            }
        }
        try (var zip = new ZipFile(Trunkline.CHECKOUT
                .resolve("subsystem/wildfly/target/trunkline-wildfly.zip")
                .toFile())) {
            for (ZipEntry entry : Collections.list(zip.entries())) {
                Path target = home.resolve(entry.getName());
                Files.createDirectories(target.getParent());
                Files.copy(zip.getInputStream(entry), target, REPLACE_EXISTING);
            }
        }
    }

    /** WildFly's two ports are those that node A would have for management, so they are known to be free. */
    private void launch() throws IOException {
        Path output = file("console.log");
        Process process = script(
                        "standalone.sh",
                        "-Djboss.server.base.dir=" + BASE,
                        "-Djboss.socket.binding.port-offset=" + port(0),
                        "-Djboss.http.port=8778",
                        "-Djboss.https.port=0",
                        "-Djboss.management.http.port=9999",
                        "-Dtrunkline.node.name=A",
                        "-Dtrunkline.cluster.name="
                                + peer().home().directory().getParent().getFileName(),
                        "-Dtrunkline.seeds=127.0.0.1:%d,127.0.0.1:%d".formatted(port(7800), peer().port(7800)))
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }));
        eventually()
                .atMost(Duration.ofMinutes(2))
                .until(() -> !process.isAlive() || Files.readString(output).contains("WFLYSRV0025"));
        assertThat(process.isAlive()).as(Files.readString(output)).isTrue();
    }

    private ProcessBuilder script(String name, String... arguments) {
        List<String> command =
                new ArrayList<>(List.of("sh", home.resolve("bin/" + name).toString()));
        command.addAll(List.of(arguments));
        var builder = new ProcessBuilder(command);
        builder.environment().put("JBOSS_HOME", home.toString());
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment()
                .put("JAVA_OPTS", "-Xmx512m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Djava.net.preferIPv4Stack=true");
        return builder;
    }
}
