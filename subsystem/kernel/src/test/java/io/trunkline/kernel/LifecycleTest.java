package io.trunkline.kernel;

import static io.trunkline.kernel.TestNode.KERNEL;
import static io.trunkline.kernel.TestNode.attribute;
import static io.trunkline.kernel.TestNode.depends;
import static io.trunkline.kernel.TestNode.deployment;
import static io.trunkline.kernel.TestNode.eventually;
import static io.trunkline.kernel.TestNode.probe;
import static io.trunkline.kernel.spi.DeploymentState.FAILED;
import static io.trunkline.kernel.spi.DeploymentState.STARTED;
import static io.trunkline.kernel.spi.DeploymentState.STOPPED;
import static io.trunkline.kernel.spi.DeploymentState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import javax.management.InstanceNotFoundException;
import javax.management.JMException;
import javax.management.MBeanInfo;
import javax.management.MBeanOperationInfo;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LifecycleTest {
    @RegisterExtension
    final TestNode node = new TestNode();

    /** top needs mid, which needs base; other needs nothing. */
    private void bootChain() throws Exception {
        node.write("a-service.xml", probe("top", depends("t:n=mid")));
        node.write("b-service.xml", probe("mid", depends("t:n=base")));
        node.write("c-service.xml", probe("base"));
        node.write("d-service.xml", probe("other"));
        node.boot();
    }

    @Test
    void everyCreatePrecedesAnyStartAndShutdownReversesTheOrder() throws Exception {
        bootChain();
        List<String> up = Probe.drain();
        assertThat(up.subList(0, 4)).allMatch(event -> event.startsWith("create"));
        assertThat(up)
                .hasSize(8)
                .containsSubsequence("create base", "create mid", "create top", "start base", "start mid", "start top");
        node.kernel.close();
        assertThat(Probe.drain())
                .containsExactly(
                        "stop other",
                        "stop top",
                        "stop mid",
                        "stop base",
                        "destroy other",
                        "destroy top",
                        "destroy mid",
                        "destroy base");
    }

    @Test
    void stopOverJmxTakesDependentsDownFirstAndStartBringsThemBack() throws Exception {
        bootChain();
        Probe.drain();
        assertThat((String[]) node.invoke(KERNEL, "previewStop", "t:n=base"))
                .containsExactly("t:n=top", "t:n=mid", "t:n=base");
        assertThat(Probe.drain()).isEmpty();

        node.invoke("t:n=base", "stop");
        assertThat(Probe.drain())
                .containsExactlyInAnyOrder("stop top", "stop mid", "stop base", "destroy top", "destroy mid")
                .containsSubsequence("stop top", "stop mid", "stop base");
        node.assertState("c-service.xml", STOPPED);
        node.assertState("b-service.xml", WAITING, "t:n=mid waits for t:n=base, which is stopped");
        node.assertState("d-service.xml", STARTED);

        node.invoke("t:n=base", "start");
        assertThat(Probe.drain())
                .hasSize(5)
                .containsSubsequence("create mid", "create top", "start mid", "start top")
                .containsSubsequence("start base", "start mid");
        assertThat(node.kernel.deployments())
                .allMatch(each -> each.state() == STARTED && each.problem().isEmpty());
    }

    @Test
    void destroyCreateAndStartAreSeparateStepsThatKeepWhatTheOperatorSet() throws Exception {
        node.write("a-service.xml", probe("a", attribute("FailIn", "from the file")));
        node.boot();
        Probe.drain();
        node.invoke("t:n=a", "destroy");
        node.invoke("t:n=a", "stop");
        node.set("t:n=a", "FailIn", "from the operator");
        node.invoke("t:n=a", "create");
        assertThat(Probe.drain()).containsExactly("stop a", "destroy a", "create a");
        node.invoke("t:n=a", "start");
        node.invoke("t:n=a", "start");
        node.invoke("t:n=a", "create");
        assertThat(Probe.drain()).containsExactly("start a");
        assertThat(node.get("t:n=a", "FailIn")).isEqualTo("from the operator");
    }

    @Test
    void aFailedRestartIsReportedToTheCallerAndCanBeCorrected() throws Exception {
        bootChain();
        node.invoke("t:n=base", "stop");
        node.set("t:n=base", "FailIn", "start");
        assertThatThrownBy(() -> node.invoke("t:n=base", "start"))
                .hasRootCauseInstanceOf(IllegalStateException.class)
                .hasMessageContaining("told to fail");
        node.assertState("b-service.xml", WAITING, "which has failed");
        node.set("t:n=base", "FailIn", "");
        node.invoke("t:n=base", "start");
        assertThat(node.kernel.deployments()).allMatch(each -> each.state() == STARTED);
    }

    @Test
    void redeployingRestartsDependentsAsOneBatch() throws Exception {
        bootChain();
        Probe.drain();
        assertThat(node.invoke(deployment("c-service.xml"), "redeploy")).isEqualTo("STARTED");
        assertThat(Probe.drain())
                .hasSize(12)
                .containsSubsequence("stop top", "stop mid", "stop base")
                .containsSubsequence(
                        "destroy top",
                        "destroy mid",
                        "destroy base",
                        "create base",
                        "create mid",
                        "create top",
                        "start base",
                        "start mid",
                        "start top");
    }

    @Test
    void aStartIsPreviewedAndTheGraphSaysWhatIsUnmet() throws Exception {
        bootChain();
        assertThat((String[]) node.invoke(deployment("b-service.xml"), "previewStart"))
                .isEmpty();
        node.invoke(deployment("b-service.xml"), "stop");

        assertThat((String[]) node.invoke(deployment("b-service.xml"), "previewStart"))
                .containsExactly("t:n=mid", "t:n=top");
        assertThat((String[]) node.invoke(deployment("a-service.xml"), "previewStart"))
                .isEmpty();
        assertThat((CompositeData[]) node.get(KERNEL, "Dependencies"))
                .extracting(it -> List.of(it.getAll(new String[] {"deployment", "needs", "provider", "problem"})))
                .contains(List.of("a-service.xml", "t:n=mid", "b-service.xml", "is stopped"));
    }

    @Test
    void aDeploymentIsStoppedAndStartedThroughItsOwnMBean() throws Exception {
        bootChain();
        assertThat((String[]) node.invoke(deployment("b-service.xml"), "previewStop"))
                .containsExactly("t:n=top", "t:n=mid");
        node.invoke(deployment("b-service.xml"), "stop");
        assertThat(node.get(deployment("b-service.xml"), "State")).isEqualTo("STOPPED");
        assertThatThrownBy(() -> node.invoke("t:n=top", "start")).hasMessageContaining("waits for t:n=mid");
        node.invoke(deployment("b-service.xml"), "start");
        assertThat(node.get(deployment("a-service.xml"), "State")).isEqualTo("STARTED");
    }

    @Test
    void aMissingDependencyIsNamedAndWaitedFor() throws Exception {
        node.boot();
        node.deploy("a-service.xml", probe("a", depends("t:n=b")));
        node.assertState("a-service.xml", WAITING, "t:n=b, which is not deployed");
        assertThat(Probe.events()).isEmpty();
        node.deploy("b-service.xml", probe("b"));
        node.assertState("a-service.xml", STARTED);
        node.kernel.undeploy("b-service.xml");
        node.assertState("a-service.xml", WAITING, "t:n=b");
    }

    @Test
    void anMBeanThatSomebodyElseRegistersSatisfiesADependency() throws Exception {
        node.write("a-service.xml", probe("a", depends("outside:n=x")));
        node.boot();
        node.assertState("a-service.xml", WAITING);
        node.server.registerMBean(new Probe(), new ObjectName("outside:n=x"));
        eventually(() -> node.assertState("a-service.xml", STARTED));
        node.server.unregisterMBean(new ObjectName("outside:n=x"));
        eventually(() -> assertThat(Probe.events()).contains("destroy a"));
    }

    @Test
    void aCycleIsPrintedAndHealsWhenBroken() throws Exception {
        node.write("a-service.xml", probe("a", depends("t:n=b")));
        node.write("b-service.xml", probe("b", depends("t:n=a")));
        node.boot();
        node.assertState("a-service.xml", FAILED, "t:n=a -> t:n=b -> t:n=a");
        node.deploy("b-service.xml", probe("b"));
        node.assertState("a-service.xml", STARTED);
    }

    @Test
    void notificationsCarryTheMBeansName() throws Exception {
        node.write("a-service.xml", probe("a"));
        node.boot();
        List<Object> sources = new ArrayList<>();
        NotificationListener listener = (notification, handback) -> sources.add(notification.getSource());
        ObjectName name = new ObjectName("t:n=a");
        node.server.addNotificationListener(name, listener, null, null);
        node.invoke("t:n=a", "ping");
        node.server.removeNotificationListener(name, listener);
        node.invoke("t:n=a", "ping");
        assertThat(sources).containsExactly(name);
    }

    @Test
    void theKernelsOwnMBeansAreOpenAndDescribed() throws Exception {
        node.write("a-service.xml");
        node.boot();
        for (String name : List.of(KERNEL, deployment("a-service.xml"))) {
            MBeanInfo info = node.server.getMBeanInfo(new ObjectName(name));
            assertThat(info.getDescriptor().getFieldValue("mxbean")).isEqualTo("true");
            assertThat(info.getAttributes())
                    .allMatch(each -> !each.getDescription().equals(each.getName()));
            for (MBeanOperationInfo operation : info.getOperations()) {
                assertThat(operation.getDescription()).contains(" ");
                assertThat(operation.getSignature())
                        .allMatch(each -> each.getDescription().contains(" "));
            }
        }
    }

    /** Whatever operators do at once, each MBean's steps alternate properly and a final start brings all back. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void concurrentOperationsLeaveEveryLifecycleWellFormed(long seed) throws Exception {
        bootChain();
        List<String> labels = List.of("base", "mid", "top");
        List<CompletableFuture<Void>> operators = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            Random random = new Random(seed * 10 + i);
            operators.add(CompletableFuture.runAsync(
                    () -> operateAtRandom(random, labels), task -> new Thread(task).start()));
        }
        operators.forEach(CompletableFuture::join);
        for (String file : List.of("c-service.xml", "b-service.xml", "a-service.xml")) {
            node.invoke(deployment(file), "start");
        }
        assertThat(node.kernel.deployments()).allMatch(each -> each.state() == STARTED);
        node.kernel.close();
        Set<String> started = new HashSet<>();
        for (String event : Probe.events()) {
            String label = event.split(" ")[1];
            if (event.startsWith("start")) {
                assertThat(started).containsAll(labels.subList(0, Math.max(0, labels.indexOf(label))));
                started.add(label);
            } else if (event.startsWith("stop")) {
                started.remove(label);
                assertThat(label.equals("base") && started.contains("mid")).isFalse();
            }
        }
        for (String label : labels) {
            String steps = Probe.events().stream()
                    .filter(event -> event.endsWith(label))
                    .map(event -> event.split(" ")[0])
                    .collect(Collectors.joining());
            assertThat(steps).as(label).matches("(create(startstop)*destroy)+");
        }
    }

    private void operateAtRandom(Random random, List<String> labels) {
        List<String> operations = List.of("create", "start", "start", "stop", "destroy", "redeploy");
        for (int i = 0; i < 30; i++) {
            String operation = operations.get(random.nextInt(operations.size()));
            int target = random.nextInt(labels.size());
            try {
                node.invoke(
                        operation.equals("redeploy")
                                ? deployment("cba".charAt(target) + "-service.xml")
                                : "t:n=" + labels.get(target),
                        operation);
            } catch (JMException | RuntimeMBeanException refused) {
                assertThat(refused instanceof InstanceNotFoundException
                                || refused.getCause() instanceof IllegalStateException)
                        .as(refused.toString())
                        .isTrue();
            }
        }
    }
}
