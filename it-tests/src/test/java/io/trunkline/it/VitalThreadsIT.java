package io.trunkline.it;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.it.apps.Trouble;
import io.trunkline.it.harness.Operator;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.nio.file.Files;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A node that may no longer serve exits, and says why. */
@Tag("slow")
class VitalThreadsIT {
    private static final String TROUBLE = Sars.app("trouble");

    private TestCluster cluster;
    private TestNode node;

    @BeforeEach
    void prepare() throws Exception {
        cluster = new TestCluster(VitalThreadsIT.class, 1);
        node = cluster.node("A");
        node.prepareHome(false);
        node.drop(Sars.withMBean("trouble", Trouble.class, ""));
    }

    @AfterEach
    void close() throws Exception {
        cluster.close();
    }

    private void assertExit(String... words) throws Exception {
        assertThat(node.awaitExit()).isEqualTo(3);
        assertThat(node.output()).contains("the node exits with status 3").contains(words);
        assertThat(Files.readString(node.home().logFile())).contains("the node exits with status 3");
    }

    @Test
    void anExhaustedHeapEndsTheNodeAndItsNextStartHasEverything() throws Exception {
        node.start().command("publish", "orders", "kept").assertSucceeded();

        node.invoke(TROUBLE, "fillHeap", 10_000L);

        assertExit("OutOfMemoryError");
        assertThat(node.start().command("peek", "orders").assertSucceeded()).contains("kept");
    }

    @Test
    void anApplicationsThreadIsNotVitalAndThoseOfTheLibrariesAre() throws Exception {
        node.start("--voters", "A").invoke(TROUBLE, "failOwnThread");

        eventually().untilAsserted(() -> assertThat(String.join("\n", node.strings(TROUBLE, "WatchedThreads")))
                .contains(
                        "Timer runner",
                        "LeaderStateImpl",
                        "RMI TCP Accept",
                        "idle-timeout-task",
                        "req-rsp-timeout-task",
                        "trunkline-replication-proposer",
                        "trunkline-deployment-scanner",
                        "trunkline-stack-file-watcher"));
        node.command("publish", "orders", "served").assertSucceeded();
        assertThat(new Operator(node, "monitor").get("health").statusCode()).isEqualTo(200);
        assertThat(node.terminate()).isZero();
    }

    @ParameterizedTest
    @EnabledForJreRange(max = JRE.JAVA_19, disabledReason = "later JDKs cannot stop a thread")
    @ValueSource(
            strings = {
                "trunkline-lane",
                "trunkline-router-core",
                "trunkline-journal-writer",
                "trunkline-transport-writer",
                "HTTP-Dispatcher"
            })
    void theDeathOfAVitalThreadEndsTheNode(String thread) throws Exception {
        node.start();
        try {
            node.invoke(TROUBLE, "endThread", thread);
        } catch (CommandException e) {
            // The node may be gone before it answers.
        }
        assertExit("its thread '" + thread);
    }
}
