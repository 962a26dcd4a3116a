package io.trunkline.kernel;

import static io.trunkline.kernel.TestNode.attribute;
import static io.trunkline.kernel.TestNode.eventually;
import static io.trunkline.kernel.TestNode.probe;
import static io.trunkline.kernel.spi.DeploymentState.FAILED;
import static io.trunkline.kernel.spi.DeploymentState.STARTED;
import static io.trunkline.kernel.spi.DeploymentState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MBeans that throw or hang. */
class FailureTest {
    private static final String TIMEOUT = "trunkline.lifecycle.timeout";

    public static class BrokenConstructor {
        public BrokenConstructor() {
            throw new AssertionError("no instance");
        }
    }

    public static class BrokenInitializer {
        static final int SIZE = Integer.parseInt("large");
    }

    @RegisterExtension
    final TestNode node = new TestNode();

    @AfterEach
    void clearProperty() {
        System.clearProperty(TIMEOUT);
    }

    @ParameterizedTest
    @ValueSource(strings = {"create", "start"})
    void aFailureTakesDownItsOwnDeploymentAlone(String step) throws Exception {
        node.write("a-service.xml", probe("sibling"), probe("bad", attribute("FailIn", step)));
        node.write("b-service.xml", probe("good"));
        node.boot();
        node.assertState("a-service.xml", FAILED, "t:n=bad: " + step + "() failed: told to fail: deeper reason");
        assertThat(node.status("a-service.xml").cause()).hasCauseInstanceOf(IOException.class);
        node.assertState("b-service.xml", STARTED);
        assertThat(Probe.events()).contains("destroy sibling").doesNotContain("stop bad", "stop good");
        assertThat(Probe.events().contains("destroy bad"))
                .as("only what was created is destroyed")
                .isEqualTo(step.equals("start"));
        assertThat(node.has("t:n=bad")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(strings = {"create", "start"})
    void aHungStepFailsItsOwnDeploymentAloneAndIsUndoneIfItReturns(String step) throws Exception {
        node.write("a-service.xml", probe("stuck", attribute("HangIn", step)));
        node.write("b-service.xml", probe("good"));
        node.boot(options -> options.withLifecycleTimeout(Duration.ofSeconds(2)));
        node.assertState("a-service.xml", FAILED, step + "() failed: it did not return within 2000 ms", "Probe.step");
        node.assertState("b-service.xml", STARTED);
        assertThat(node.has("t:n=stuck")).isFalse();

        node.deploy("a-service.xml", probe("stuck"));
        Probe.drain();
        Probe.release();
        eventually(() -> assertThat(Probe.events()).contains("destroy stuck"));
        assertThat(node.has("t:n=stuck")).as("the successor").isTrue();
    }

    @Test
    void otherDeploymentsComeAndGoWhileOneHangs() throws Exception {
        node.boot(options -> options.withLifecycleTimeout(Duration.ofHours(1)));
        node.write("a-service.xml", probe("stuck", attribute("HangIn", "create")));
        eventually(() -> assertThat(Probe.events()).contains("create stuck"));
        assertThat(node.deploy("b-service.xml", probe("b")).state()).isEqualTo(STARTED);
        node.kernel.undeploy("b-service.xml");
        node.assertState("a-service.xml", WAITING, "t:n=stuck is starting");
    }

    @Test
    void aSlowCreateHoldsBackEveryStartOfItsBatch() throws Exception {
        node.write("a-service.xml", probe("slow", attribute("HangIn", "create")));
        node.write("b-service.xml", probe("quick"));
        CompletableFuture<Void> releaser = CompletableFuture.runAsync(() -> {
                    eventually(() -> assertThat(Probe.events()).contains("create quick"));
                    await().during(Duration.ofMillis(300))
                            .until(() -> !Probe.events().contains("start quick"));
                })
                .whenComplete((result, failure) -> Probe.release());
        node.boot();
        releaser.join();
        assertThat(Probe.events()).contains("start slow", "start quick");
    }

    @Test
    void aStopThatFailsOrHangsDoesNotKeepAnMBeanDeployed() throws Exception {
        node.write(
                "a-service.xml",
                probe("base"),
                probe("throws", attribute("FailIn", "stop")),
                probe("hangs", attribute("HangIn", "stop")));
        node.boot(options -> options.withLifecycleTimeout(Duration.ofSeconds(2)));
        node.kernel.undeploy("a-service.xml");
        assertThat(Probe.events()).contains("destroy throws", "destroy base");
        assertThat(node.server.queryNames(new ObjectName("t:*"), null)).isEmpty();
    }

    @Test
    void anErrorBeforeCreateFailsItsOwnDeploymentAlone() throws Exception {
        node.write("a-service.xml", TestNode.mbean(BrokenConstructor.class.getName(), "t:n=a"));
        node.write("b-service.xml", TestNode.mbean(BrokenInitializer.class.getName(), "t:n=b"));
        node.write("c-service.xml", probe("good"));
        node.boot();

        node.assertState("a-service.xml", FAILED, "t:n=a", "no instance");
        node.assertState("b-service.xml", FAILED, "t:n=b", "ExceptionInInitializerError", "large");
        node.assertState("c-service.xml", STARTED);
    }

    @Test
    void closingEndsABootThatHangsWithoutWaitingForTheTimeout() throws Exception {
        node.write("a-service.xml", probe("good"));
        node.write("b-service.xml", probe("stuck", attribute("HangIn", "start")));
        node.kernel = Kernel.create(node.options().withLifecycleTimeout(Duration.ofHours(1)));
        FutureTask<Void> boot = new FutureTask<>(() -> {
            node.kernel.start();
            return null;
        });
        new Thread(boot).start();
        eventually(() -> assertThat(Probe.events()).contains("start stuck"));

        node.kernel.close();

        boot.get();
        assertThat(Probe.events()).containsSubsequence("stop good", "destroy good");
    }

    @Test
    void aSystemPropertyOverridesTheTimeout() throws Exception {
        for (String wrong : List.of("soon", "0s", "2d", "P", "99999999999999999d")) {
            System.setProperty(TIMEOUT, wrong);
            assertThatThrownBy(node::boot).hasMessageStartingWith(TIMEOUT + " cannot be '" + wrong + "'");
        }
        System.setProperty(TIMEOUT, "1s");
        node.write("a-service.xml", probe("stuck", attribute("HangIn", "create")));
        node.boot(options -> options.withLifecycleTimeout(Duration.ofSeconds(20)));

        node.assertState("a-service.xml", FAILED, "did not return within 1000 ms");
    }
}
