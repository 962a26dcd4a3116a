package io.trunkline.it;

import static io.trunkline.it.harness.TestNode.COUNTER;
import static io.trunkline.it.harness.TestNode.deployment;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.apps.Forgetful;
import io.trunkline.it.apps.Holder;
import io.trunkline.it.apps.HolderMBean;
import io.trunkline.it.harness.Sars;
import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.management.Attribute;
import javax.management.ObjectName;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a lone node saves, and the commands that manage it. */
@Tag("slow")
class SavedStateIT {
    @AutoClose
    private static TestCluster cluster;

    private static TestNode node;

    @BeforeAll
    static void startOneNode() throws Exception {
        cluster = new TestCluster(SavedStateIT.class, 1);
        node = cluster.node("A").start();
    }

    private static Trunkline.Result state(Object... arguments) throws Exception {
        return node.command("state", arguments);
    }

    @Test
    void anUnreadableStateFailsTheDeploymentUntilItIsForgotten() throws Exception {
        node.awaitReady("counter");
        node.invoke(COUNTER, "add", 5L);
        node.undeploy("sample-counter.sar");
        assertThat(state("list").assertSucceeded()).containsPattern("counter +\\S*tcp +jgroups.mux +saved ");

        node.drop(Sars.of("counter", Holder.class));
        eventually().ignoreExceptions().until(() -> node.get(deployment("counter.sar"), "State")
                .equals("FAILED"));
        assertThat((String) node.get(deployment("counter.sar"), "Problem"))
                .contains("cannot be read", "trunkline state forget counter");
        node.undeploy("counter.sar");
        node.deploySample("sample-counter.sar");
        node.awaitReady("counter");
        assertThat(node.number(COUNTER, "Value")).isEqualTo(5);

        state("forget", "counter", "--host", "B").assertRefused(1, "misses a host 'B'");
        node.undeploy("sample-counter.sar");
        Path other = Files.writeString(node.home().states().resolve("counter.0.state"), "damaged");
        assertThat(state("list").assertSucceeded()).contains("unreadable");
        state("forget", "counter").assertRefused(1, "separate states", "--file");
        assertThat(state("forget", "counter", "--file", other).assertSucceeded())
                .hasLineCount(1);
        assertThat(state("forget", "counter").assertSucceeded()).contains("deleted");
        state("forget", "counter").assertRefused(1, "nothing saved", "state list");
        node.deploy(Sars.of("counter", Holder.class));
        node.undeploy("counter.sar");
    }

    @Test
    void aStateThatItsApplicationClearsInStopIsSavedWholeAndIsBackedUp(@TempDir Path directory) throws Exception {
        var archive = Sars.of("forgetful", Forgetful.class).addClasses(Holder.class, HolderMBean.class);
        node.deploy(archive);
        node.awaitReady("forgetful");
        node.jmx().server().setAttribute(new ObjectName(Sars.app("forgetful")), new Attribute("Text", "kept"));
        node.undeploy("forgetful.sar");

        node.command("backup", directory).assertSucceeded();
        assertThat(Trunkline.command("state", "list", "--json", "--home", directory)
                        .assertSucceeded())
                .contains("{\"service\":\"forgetful\",");
        node.deploy(archive);
        node.awaitReady("forgetful");
        assertThat(node.get(Sars.app("forgetful"), "Text")).isEqualTo("kept");
    }
}
