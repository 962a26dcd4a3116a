package io.trunkline.kernel;

import static io.trunkline.kernel.TestNode.attribute;
import static io.trunkline.kernel.TestNode.depends;
import static io.trunkline.kernel.TestNode.eventually;
import static io.trunkline.kernel.TestNode.mbean;
import static io.trunkline.kernel.spi.DeploymentState.FAILED;
import static io.trunkline.kernel.spi.DeploymentState.STARTED;
import static io.trunkline.kernel.spi.DeploymentState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.coordination.ClusterCounter;
import io.trunkline.coordination.ClusterMap;
import io.trunkline.coordination.Coordinated;
import io.trunkline.coordination.Coordination;
import io.trunkline.coordination.CoordinationMXBean;
import io.trunkline.coordination.FencedLock;
import io.trunkline.coordination.spi.CoordinationProvider;
import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.mux.spi.ordered.VotersNeededException;
import jakarta.inject.Inject;
import java.io.IOException;
import java.util.concurrent.locks.Lock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Locks, counters and maps are injected, and their MBeans wait for voters and go before replication. */
class CoordinatedInjectionTest {
    private static final String APP = "app-service.xml";

    @RegisterExtension
    final TestNode node = new TestNode();

    public static class User extends Probe {
        @Inject
        @Coordinated("a")
        Lock lock;

        @Inject
        @Coordinated("b")
        ClusterCounter counter;

        @Inject
        @Coordinated
        Coordination coordination;

        @Inject
        void setMap(@Coordinated("c") ClusterMap map) {
            Probe.note("%s, %s, %s, %s".formatted(lock, counter, map, coordination.lock("d")));
        }
    }

    public static class Nameless extends Probe {
        @Inject
        @Coordinated
        FencedLock lock;
    }

    public static class BadName extends Probe {
        @Inject
        @Coordinated("a\nb")
        FencedLock lock;
    }

    public static class WrongType extends Probe {
        @Inject
        @Coordinated("a")
        Object lock;
    }

    public static class NamedScope extends Probe {
        @Inject
        @Coordinated("a")
        Coordination coordination;
    }

    public static class Unqualified extends Probe {
        @Inject
        ClusterMap map;
    }

    public static class FieldWithoutInject extends Probe {
        @Coordinated("a")
        FencedLock lock;
    }

    public static class SetterWithoutInject extends Probe {
        public void setLock(@Coordinated("a") FencedLock lock) {}
    }

    public static class AlwaysRefused extends Probe {
        @Override
        public void start() {
            super.start();
            throw new IllegalStateException("no stock", new VotersNeededException("stock"));
        }
    }

    private void boot(Class<?> type, boolean voters, String... body) throws IOException {
        FakeReplication.write(node, voters);
        node.write(APP, mbean(type.getName(), "t:n=app", attribute("Label", "app") + String.join("", body)));
        node.boot();
    }

    @Test
    void bootReturnsOnceTheUserHasStartedOnItsInjections() throws Exception {
        boot(User.class, true);

        node.assertState(APP, STARTED);
        assertThat(Probe.drain())
                .containsExactly(
                        "start replication",
                        "FencedLock a, ClusterCounter b, ClusterMap c, FencedLock d",
                        "create app",
                        "start app");

        node.kernel.undeploy(APP);
        assertThat(Probe.drain()).containsExactly("stop app", "destroy app", "close scope");
    }

    @Test
    void userWaitsUntilTheNodeHearsOfVoters() throws Exception {
        boot(User.class, false);
        node.assertState(APP, WAITING, "t:n=app", "--voters", "one voter is enough");
        assertThat(Probe.drain()).containsExactly("start replication");

        FakeReplication.current.hearOfVoters();

        eventually(() -> node.assertState(APP, STARTED));
    }

    @Test
    void locksAreReleasedBeforeReplicationStopsAtShutdown() throws Exception {
        boot(User.class, true);
        Probe.drain();

        node.kernel.close();

        assertThat(Probe.drain()).containsExactly("stop app", "destroy app", "close scope", "stop replication");
    }

    @Test
    void stoppedReplicationIsTheOnlyReasonGivenAndItsStartBringsTheUserBack() throws Exception {
        boot(User.class, true);
        Probe.drain();

        node.invoke(CoordinationProvider.NAME, "stop");
        assertThat(Probe.drain()).containsExactly("stop app", "destroy app", "close scope", "stop replication");
        assertThat(node.status(APP).problem())
                .isEqualTo("t:n=app waits for trunkline:type=Replication, which is stopped");

        node.invoke(CoordinationProvider.NAME, "start");
        node.assertState(APP, STARTED);
    }

    @Test
    void dependingOnTheCoordinationMBeanAlsoWaitsForVoters() throws Exception {
        boot(Probe.class, false, depends(CoordinationMXBean.NAME));

        node.assertState(APP, WAITING, "--voters");
    }

    @Test
    void refusalLetsTheBeanWaitOnceAndFailsItWhenThereAreVoters() throws Exception {
        boot(AlwaysRefused.class, false);
        node.assertState(APP, WAITING, "--voters");
        assertThat(Probe.drain()).containsSubsequence("start app", "destroy app");

        FakeReplication.current.hearOfVoters();

        eventually(() -> node.assertState(APP, FAILED, "no stock"));
        assertThat(Probe.events()).containsOnlyOnce("start app");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            Nameless            | field Nameless.lock: a FencedLock needs a name
            BadName             | the name in @Coordinated has a control character
            WrongType           | ClusterMap or Coordination, not a java.lang.Object
            NamedScope          | a Coordination has no name
            Unqualified         | @Coordinated("...") for a FencedLock
            FieldWithoutInject  | FieldWithoutInject.lock has @Coordinated but no jakarta.inject.Inject
            SetterWithoutInject | setLock() has @Coordinated but no jakarta.inject.Inject
            """)
    void mistakeIsReportedWithoutVoters(String type, String problem) throws Exception {
        node.boot();

        assertThatThrownBy(() -> node.deploy(APP, mbean(getClass().getName() + "$" + type, "t:n=app")))
                .isInstanceOf(DeploymentException.class)
                .hasMessageContaining(problem);
    }
}
