package io.trunkline.it;

import static io.trunkline.it.harness.Sars.app;
import static io.trunkline.it.harness.TestNode.CACHE;
import static io.trunkline.it.harness.TestNode.FACTORY;
import static io.trunkline.it.harness.TestNode.deployment;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.apps.Holder;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.jboss.shrinkwrap.api.exporter.ExplodedExporter;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code deploy}, {@code undeploy} and {@code reload}, and files dropped into a running node. */
class CommandsIT {
    private static TestCluster cluster;
    private static TestNode node;

    @TempDir
    Path temp;

    @BeforeAll
    static void startNode() throws Exception {
        cluster = new TestCluster(CommandsIT.class, 1);
        node = cluster.node("A").start();
    }

    @AfterAll
    static void stopNode() throws Exception {
        try (var closing = cluster) {
            assertThat(closing.node("A").output()).doesNotContain("\tat ");
        }
    }

    @Test
    void archiveIsDeployedReplacedByADirectoryAndUndeployed() throws Exception {
        Path archive = temp.resolve("my app, v1.sar");
        Sars.of("mine", Holder.class, Map.of("Text", "packed"))
                .as(ZipExporter.class)
                .exportTo(archive.toFile());
        assertThat(node.command("deploy", archive).assertSucceeded()).isEqualTo("my app, v1.sar: STARTED\n");
        assertThat(node.get(app("mine"), "Text")).isEqualTo("packed");

        Files.delete(archive);
        Sars.of("yours", Holder.class, Map.of("Text", "exploded"))
                .as(ExplodedExporter.class)
                .exportExploded(temp.toFile(), "my app, v1.sar");
        node.command("deploy", archive + "/").assertSucceeded();
        assertThat(node.get(app("yours"), "Text")).isEqualTo("exploded");
        assertThat(node.jmx().query(app("mine"))).isEmpty();

        node.command("undeploy", "my app, v1.sar").assertSucceeded();
        assertThat(node.jmx().query(app("yours"))).isEmpty();
        assertThat(node.home().deployments().resolve("my app, v1.sar")).doesNotExist();
    }

    @Test
    void droppedFileIsDeployedAndGoesWhenItIsDeleted() throws Exception {
        node.drop(Sars.of("dropped", Holder.class));
        node.awaitReady("dropped");
        Files.delete(node.home().deployments().resolve("dropped.sar"));
        eventually().until(() -> node.jmx().query(TestNode.service("dropped")).isEmpty());
    }

    @Test
    void brokenReplacementLeavesTheOldOneRunning() throws Exception {
        node.invoke(CACHE, "put", "still", "here");
        node.command("deploy", Files.writeString(temp.resolve("sample-cache.sar"), "not a zip"))
                .assertRefused(1, "sample-cache.sar");
        assertThat(node.invoke(CACHE, "get", "still")).isEqualTo("here");
        assertThat(node.home().deployments().resolve("sample-cache.sar"))
                .hasSameBinaryContentAs(Trunkline.INSTALLATION.samples().resolve("sample-cache.sar"));
    }

    @Test
    void waitingDeploymentSaysWhatForAndAFailedOneExitsWithOne() throws Exception {
        Path waiting = Files.writeString(temp.resolve("late-service.xml"), """
                <server>
                  <mbean code="javax.management.timer.Timer" name="test:service=Timer">
                    <depends>test:service=Absent</depends>
                  </mbean>
                </server>
                """);
        assertThat(node.command("deploy", waiting).assertSucceeded()).contains("WAITING", "test:service=Absent");

        Path twin = temp.resolve("twin.sar");
        Sars.of("cache", Holder.class).as(ZipExporter.class).exportTo(twin.toFile());
        Trunkline.Result result = node.command("deploy", twin);
        assertThat(result.exit()).isOne();
        assertThat(result.err()).contains("twin.sar: FAILED", "'cache'").doesNotContain("\tat ");
        assertThat(node.get(deployment("sample-cache.sar"), "State")).isEqualTo("STARTED");
    }

    @Test
    void mistakesInTheCommandAreNamed() throws Exception {
        node.command("deploy", temp.resolve("absent.sar")).assertRefused(1, "absent.sar", "no such file");
        node.command("deploy", temp).assertRefused(1, temp.toString(), ".sar");
        node.command("deploy", Files.createFile(temp.resolve("app.jar"))).assertRefused(1, "app.jar", "-service.xml");
        try (var huge = new RandomAccessFile(temp.resolve("huge.sar").toFile(), "rw")) {
            huge.setLength(1L << 32);
        }
        node.command("deploy", temp.resolve("huge.sar")).assertRefused(1, "64 MiB", "deployments directory");
        node.command("undeploy", "../conf/stacks.xml").assertRefused(1, "no deployment", "sample-chat.sar");
        assertThat(node.home().stacks()).exists();
        node.command("undeploy").assertRefused(2, "NAME");
        Trunkline.command("reload", "--home", temp.resolve("none")).assertRefused(1, "no node is running");
        assertThat(temp.resolve("none")).doesNotExist();
    }

    @Test
    void copyOfAHomeDoesNotActOnTheOriginalsNode() throws Exception {
        for (String file : List.of("conf/admin.password", "data/node.properties")) {
            Files.createDirectories(temp.resolve(file).getParent());
            Files.copy(node.home().directory().resolve(file), temp.resolve(file));
        }
        Trunkline.command("undeploy", "--home", temp, "sample-chat.sar").assertRefused(1, "no node is running");
        assertThat(node.get(deployment("sample-chat.sar"), "State")).isEqualTo("STARTED");
    }

    @Test
    void reloadAddsAStackAndABadFileChangesNothing() throws Exception {
        String extra = """
                <stack name="extra"><config>
                  <SHARED_LOOPBACK/><SHARED_LOOPBACK_PING/><pbcast.NAKACK2/><UNICAST3/><pbcast.STABLE/><pbcast.GMS/>
                </config></stack></protocol_stacks>""";
        node.editStacks(xml -> xml.replace("</protocol_stacks>", extra));
        assertThat(node.command("reload").assertSucceeded()).contains("extra");
        assertThat(node.strings(FACTORY, "StackNames")).contains("tcp", "extra");

        node.editStacks(xml -> xml.replace("name=\"extra\"", "name=\"other\"").replace("<UNICAST3/>", "<UNICATS3/>"));
        node.command("reload").assertRefused(1, "stacks.xml:", "UNICATS3", "UNICAST3");
        assertThat(node.command("status").assertSucceeded()).contains("CONFIGURATION PROBLEM", "UNICATS3");
        assertThat(node.strings(FACTORY, "StackNames")).contains("extra").doesNotContain("other");
        assertThat((String[]) node.invoke(TestNode.ROLL_CALL, "call")).containsExactly("A");
    }
}
