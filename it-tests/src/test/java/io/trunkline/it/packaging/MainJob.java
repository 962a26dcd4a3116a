package io.trunkline.it.packaging;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import io.trunkline.node.spi.home.Home;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What the README has a new user do: a node with the samples, a second that joins it, publish and subscribe.
 *
 * @param launcher the words that stand for {@code trunkline}
 * @param directory the working directory, which gets the homes
 */
record MainJob(List<String> launcher, Path jdk, Path directory) {
    private static final String SECOND_HOME = "second home";

    void run() throws Exception {
        // This cluster only finds the free ports; its own nodes never start.
        try (var ports = new TestCluster(MainJob.class, 2);
                Running first = start(ports, "A", "trunkline-home")) {
            first.awaitOutput("Trunkline ready");
            try (NodeClient client = connect("trunkline-home")) {
                client.invoke(TestNode.COUNTER, "add", 42L);
            }
            try (Running second = start(ports, "B", SECOND_HOME)) {
                second.awaitOutput("Trunkline ready");
                assertJoinedWithState();
                command("publish", "orders", "tea", "jam");
                assertThat(command("subscribe", "orders", "--count", "2")).containsSubsequence("tea", "jam");
                stop(second);
            }
            stop(first);
        }
    }

    /** Runs a command that must succeed with nothing from the JVM on its standard error. */
    String command(String... arguments) throws Exception {
        Trunkline.Result result = Trunkline.run(builder(arguments));
        assertThat(result.err()).doesNotContainIgnoringCase("warning");
        return result.assertSucceeded();
    }

    ProcessBuilder builder(String... arguments) {
        var builder = new ProcessBuilder(new ArrayList<>(launcher)).directory(directory.toFile());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("JAVA_HOME", jdk.toString());
        builder.environment().remove("JAVA_OPTS");
        return builder;
    }

    private void assertJoinedWithState() throws Exception {
        try (NodeClient client = connect(SECOND_HOME)) {
            eventually().untilAsserted(() -> {
                for (String sample : List.of("cache", "chat", "counter", "rollcall")) {
                    assertThat(client.strings(TestNode.service(sample), "ServiceView"))
                            .containsExactlyInAnyOrder("A", "B");
                }
                assertThat(client.number(TestNode.COUNTER, "Value")).isEqualTo(42);
            });
            assertThat(Path.of((String) client.get("java.lang:type=Runtime", "ClassPath")))
                    .as("the installation in use")
                    .startsWith(directory.getParent());
        }
    }

    private Running start(TestCluster ports, String name, String home) throws Exception {
        String seeds = "127.0.0.1:%d,127.0.0.1:%d"
                .formatted(ports.node("A").port(7800), ports.node("B").port(7800));
        ProcessBuilder builder = builder("run", "--home", home, "--name", name, "--seeds", seeds);
        builder.command().add("--port-offset=" + ports.node(name).port(0));
        builder.command().add("--stop-with=" + ProcessHandle.current().pid());
        return Running.start(builder, directory.resolve(name + ".out"));
    }

    private NodeClient connect(String home) throws Exception {
        return NodeClient.connect(new Home(directory.resolve(home)));
    }

    private static void stop(Running node) throws Exception {
        node.process().destroy();
        assertThat(node.awaitSuccess()).doesNotContain("WARNING", "warning:", "ERROR");
    }
}
