package io.trunkline.kernel;

import static io.trunkline.kernel.TestNode.attribute;
import static io.trunkline.kernel.TestNode.depends;
import static io.trunkline.kernel.TestNode.mbean;
import static io.trunkline.kernel.TestNode.probe;
import static io.trunkline.kernel.spi.DeploymentState.STARTED;
import static io.trunkline.kernel.spi.DeploymentState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.coordination.ClusterSingleton;
import io.trunkline.coordination.Coordination;
import io.trunkline.coordination.Lease;
import io.trunkline.coordination.SingletonService;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Singleton MBeans, by the annotation and by the descriptor. */
class SingletonTest {
    private static final String APP = "app-service.xml";
    private static final String JOB = "t:n=job";
    private static final String MARK = "<annotation>@ClusterSingleton</annotation>";

    @RegisterExtension
    final TestNode node = new TestNode();

    public static class Unmarked extends Probe implements SingletonService {
        @Override
        public void activate(Lease lease) {
            Probe.note("activate " + lease.token() + " in "
                    + Thread.currentThread().getContextClassLoader().getName().split("#", 2)[0]);
        }

        @Override
        public void deactivate() {
            Probe.note("deactivate");
        }
    }

    @ClusterSingleton("reports")
    public static class Service extends Unmarked {}

    public static class OwnCandidate extends Unmarked {
        @Inject
        Coordination coordination;

        @Override
        public void start() {
            coordination.singleton("own", this);
        }
    }

    /** Joins one service as a standby, and two more while it is active. */
    @ClusterSingleton
    public static class WithChannels {
        static volatile WithChannels current;

        @Inject
        @Multiplexed(id = "standby")
        MuxChannel standby;

        @Inject
        @Multiplexed(id = "active")
        MuxChannel active;

        @Inject
        @Named(Stacks.FACTORY)
        JChannelFactory factory;

        MuxChannel opened;
        boolean closesInStop;

        public void create() throws Exception {
            current = this;
            standby.connect();
        }

        public void start() throws Exception {
            active.connect();
            opened = factory.createMultiplexerChannel("tcp", "opened");
            opened.connect();
        }

        public void stop() {
            if (closesInStop) {
                active.close();
            }
        }
    }

    @ClusterSingleton
    public static class Checkpointing {
        @Inject
        @Multiplexed(id = "checkpoints", ordered = true)
        MuxChannel channel;

        public void start() throws Exception {
            channel.connect();
        }

        public void stop() {
            Probe.note("may wait for results: " + (FakeReplication.retiredBy == Thread.currentThread()));
        }
    }

    private static String job(Class<?> type, String... body) {
        return mbean(type.getName(), JOB, attribute("Label", "job") + String.join("", body));
    }

    private void boot(String... mbeans) throws IOException {
        FakeReplication.write(node, true);
        node.write(APP, mbeans);
        node.boot();
        node.assertState(APP, STARTED);
    }

    private static FakeReplication.Candidate candidate() {
        assertThat(FakeReplication.current.candidates).hasSize(1);
        return FakeReplication.current.candidates.get(0);
    }

    @Test
    void serviceIsStartedThenActivatedAndWithdrawnBeforeItsStop() throws Exception {
        boot(job(Service.class));
        candidate().activate();
        node.kernel.close();

        assertThat(Probe.events())
                .containsExactly(
                        "start replication",
                        "create job",
                        "start job",
                        "candidate reports",
                        "activate 7 in deployment." + APP,
                        "deactivate",
                        "withdraw reports",
                        "close scope",
                        "stop job",
                        "destroy job",
                        "stop replication");
    }

    @Test
    void plainClassIsStartedOnlyByActivation() throws Exception {
        boot(job(Probe.class, MARK));
        node.invoke(JOB, "start");
        node.invoke(JOB, "stop");
        assertThat(FakeReplication.current.candidates).isEmpty();
        node.invoke(JOB, "start");
        assertThat(Probe.drain()).contains("create job").doesNotContain("start job", "stop job");

        candidate().activate();
        candidate().deactivate();
        candidate().activate();
        node.kernel.undeploy(APP);

        assertThat(Probe.drain())
                .containsExactly(
                        "start job",
                        "stop job",
                        "start job",
                        "stop job",
                        "withdraw " + JOB,
                        "close scope",
                        "destroy job");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void deactivationLeavesTheServicesThatStartJoined(boolean closesInStop) throws Exception {
        Stacks.writeFactory(node);
        boot(mbean(WithChannels.class.getName(), JOB));
        WithChannels job = WithChannels.current;
        job.closesInStop = closesInStop;

        for (int round = 0; round < 2; round++) {
            candidate().activate();
            assertThat(List.of(job.standby, job.active, job.opened)).allMatch(MuxChannel::isConnected);

            candidate().deactivate();
            assertThat(job.standby.isConnected()).isTrue();
            assertThat(job.active.isConnected()).isFalse();
            assertThat(job.opened.isClosed()).isTrue();
        }
    }

    @Test
    void anOrderedChannelIsRetiredByTheThreadThatRunsStop() throws Exception {
        Stacks.writeFactory(node);
        boot(mbean(Checkpointing.class.getName(), JOB));
        FakeReplication.retiredBy = null;

        candidate().activate();
        candidate().deactivate();

        assertThat(Probe.drain()).contains("may wait for results: true");
    }

    @Test
    void descriptorNamesWinAndMayBeShared() throws Exception {
        boot(
                job(Service.class, "<annotation>@io.trunkline.coordination.ClusterSingleton(\"nightly\")</annotation>"),
                probe("twin", "<annotation> @ClusterSingleton(value = \"${no.such.property:nightly}\") </annotation>"),
                mbean(Service.class.getName(), "t:n=named", MARK),
                probe("other", "<annotation>@jakarta.ejb.Singleton</annotation>"));

        assertThat(FakeReplication.current.candidates)
                .extracting(it -> it.name)
                .containsExactly("nightly", "nightly", "reports");
        assertThat(DescriptorCheck.checkForWildFly(node.directory.resolve(APP)).problems())
                .isEmpty();
        assertThat(DescriptorCheck.check(node.directory.resolve(APP)).notes())
                .singleElement()
                .asString()
                .contains("<annotation> is ignored");
    }

    @Test
    void theOldBarrierGetsTheWayToASingleton() throws Exception {
        Path file = Files.writeString(
                node.directory.resolve("old.xml"),
                "<server>" + probe("old", depends("jboss.ha:service=HASingletonDeployer,type=Barrier")) + "</server>");

        assertThat(DescriptorCheck.check(file).notes())
                .singleElement()
                .asString()
                .contains("replace the dependency");
    }

    @Test
    void singletonWaitsForVoters() throws Exception {
        FakeReplication.write(node, false);
        node.write(APP, job(Probe.class, MARK));
        node.boot();

        node.assertState(APP, WAITING, "--voters");
        assertThat(Probe.events()).containsExactly("start replication");
    }

    @Test
    void classThatDoesNotFitItsMarksIsRefused() throws Exception {
        boot(job(OwnCandidate.class));
        assertThat(candidate().name).isEqualTo("own");

        assertThatThrownBy(() -> node.deploy(APP, job(Unmarked.class)))
                .hasMessageContaining("nothing would activate it; add @ClusterSingleton");
        assertThatThrownBy(() -> node.deploy(APP, mbean(Object.class.getName(), JOB, MARK)))
                .hasMessageContaining("give it a public start() and stop()");
        assertThatThrownBy(() -> node.deploy(APP, probe("x".repeat(300), MARK)))
                .hasMessageContaining("must have 1 to 255; give another");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            @ClusterSinglton                                            | cannot be read
            @Singleton                                                  | cannot be read
            ClusterSingleton                                            | cannot be read
            @ClusterSingleton(reports)                                  | cannot be read
            @ClusterSingleton("a&#9;b")                                 | has a control character
            @ClusterSingleton</annotation><annotation>@ClusterSingleton | twice
            """)
    void checkFindsABadMark(String mark, String problem) throws Exception {
        node.write(APP, mbean("not.at.Hand", JOB, "<annotation>" + mark + "</annotation>"));

        assertThat(DescriptorCheck.check(node.directory.resolve(APP)).problems())
                .singleElement()
                .asString()
                .contains(APP + ":2", problem);
    }
}
