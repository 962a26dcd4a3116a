package io.trunkline.kernel;

import static io.trunkline.kernel.TestNode.attribute;
import static io.trunkline.kernel.TestNode.eventually;
import static io.trunkline.kernel.TestNode.mbean;
import static io.trunkline.kernel.spi.DeploymentState.STARTED;
import static io.trunkline.kernel.spi.DeploymentState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.coordination.spi.CoordinationProvider;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.spi.ordered.VotersNeededException;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An MBean with an ordered channel waits for voters and goes before replication, however it came by that channel. */
class OrderedChannelTest {
    private static final String APP = "app-service.xml";

    @RegisterExtension
    final TestNode node = new TestNode();

    public static class Injected extends Probe {
        @Inject
        @Multiplexed(id = "stock", ordered = true)
        MuxChannel channel;

        @Override
        public void start() {
            connect(channel);
        }
    }

    public static class OnSequencer extends Probe {
        @Inject
        @Multiplexed(id = "stock")
        MuxChannel channel;

        @Override
        public void start() {
            connect(channel);
        }
    }

    public static class Opened extends Probe {
        @Inject
        @Named(Stacks.FACTORY)
        JChannelFactory factory;

        @Override
        public void start() {
            connect(factory.createMultiplexerChannel("tcp", "stock").registerForOrder());
        }
    }

    public static class Swallowing extends Opened {
        @Override
        public void start() {
            try {
                super.start();
            } catch (IllegalStateException e) {
                Probe.note("swallowed");
            }
        }
    }

    /** Drops the cause, as applications do. */
    private static void connect(MuxChannel channel) {
        try {
            channel.connect();
        } catch (Exception e) {
            throw new IllegalStateException("cannot connect: " + e.getMessage());
        }
    }

    private void boot(Class<?> type, boolean voters) throws IOException {
        Stacks.writeFactory(node);
        if (type == OnSequencer.class) {
            Path stacks = node.home.resolve("stacks.xml");
            Files.writeString(stacks, Files.readString(stacks).replace("<FRAG4/>", "<SEQUENCER/><FRAG4/>"));
        }
        FakeReplication.write(node, voters);
        node.write(APP, mbean(type.getName(), "t:n=app", attribute("Label", "app")));
        node.boot();
    }

    private void assertLogClosesBeforeReplicationStops() {
        node.kernel.close();
        assertThat(Probe.drain())
                .containsSubsequence(
                        "open log stock", "stop app", "destroy app", "close log stock", "stop replication");
    }

    @ParameterizedTest
    @ValueSource(classes = {Injected.class, OnSequencer.class, Opened.class, Swallowing.class})
    void waitsUntilTheNodeHearsOfVoters(Class<?> type) throws Exception {
        boot(type, false);
        node.assertState(APP, WAITING, VotersNeededException.ADVICE);

        FakeReplication.current.hearOfVoters();

        eventually(() -> node.assertState(APP, STARTED));
        assertLogClosesBeforeReplicationStops();
    }

    @ParameterizedTest
    @ValueSource(classes = {Injected.class, OnSequencer.class, Opened.class, Swallowing.class})
    void hasStartedWhenABootWithVotersReturns(Class<?> type) throws Exception {
        boot(type, true);

        node.assertState(APP, STARTED);
        assertLogClosesBeforeReplicationStops();
    }

    @Test
    void beanThatWasNeverRefusedStartsOnceAndStillGoesFirst() throws Exception {
        boot(Probe.class, true);
        Probe.drain();

        node.deploy("late-service.xml", mbean(Opened.class.getName(), "t:n=late", attribute("Label", "late")));
        node.invoke(CoordinationProvider.NAME, "stop");

        assertThat(Probe.drain())
                .containsExactly(
                        "create late",
                        "open log stock",
                        "stop late",
                        "destroy late",
                        "close log stock",
                        "stop replication");
    }
}
