package io.trunkline.kernel;

import static io.trunkline.kernel.Stacks.FACTORY;
import static io.trunkline.kernel.TestNode.deployment;
import static io.trunkline.kernel.TestNode.mbean;
import static io.trunkline.kernel.TestNode.probe;
import static io.trunkline.kernel.spi.DeploymentState.FAILED;
import static io.trunkline.kernel.spi.DeploymentState.STARTED;
import static io.trunkline.kernel.spi.DeploymentState.WAITING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class InjectionTest {
    private static final List<MuxChannel> CHANNELS = new CopyOnWriteArrayList<>();

    public static class Base {
        @Inject
        @Multiplexed(id = "field")
        private MuxChannel channel;

        public void create() {
            CHANNELS.add(channel);
        }
    }

    public static class ByFieldAndSetter extends Base {
        @Inject
        @Multiplexed(id = "setter")
        void setOther(MuxChannel other) {
            CHANNELS.add(other);
        }
    }

    public static class ByConstructor {
        @Inject
        ByConstructor(@Multiplexed(id = "constructor") MuxChannel channel) {
            CHANNELS.add(channel);
        }
    }

    /** Makes its own channel, as applications did before injection, and never closes it. */
    public static class ByHand {
        private JChannelFactoryMBean factory;

        public void setFactory(JChannelFactoryMBean factory) {
            this.factory = factory;
        }

        public void create() throws Exception {
            CHANNELS.add(factory.createMultiplexerChannel("tcp", "by-hand"));
        }
    }

    public interface ByNameMBean {
        String getSeen();
    }

    public static class ByName implements ByNameMBean {
        @Inject
        @Named("t:n=p")
        Probe probe;

        @Inject
        @Named("JMImplementation:type=MBeanServerDelegate")
        javax.management.MBeanServerDelegateMBean delegate;

        @Override
        public String getSeen() {
            return probe.getFailIn() + " " + delegate.getImplementationName();
        }
    }

    public static class ByNamedParameters implements ByNameMBean {
        private String seen;

        @Inject
        ByNamedParameters(@Named("t:n=p") ProbeMBean probe) {
            seen = probe.getLabel();
        }

        @Inject
        void setOthers(@Named("t:n=q") Probe probe, @Named("t:n=q") ObjectName name) {
            seen += " " + probe.getLabel() + " " + name;
        }

        @Override
        public String getSeen() {
            return seen;
        }
    }

    public static class OfSecondFactory {
        @Inject
        void setChannel(@Multiplexed(id = "field", factory = "second:name=Multiplexer") MuxChannel channel) {
            CHANNELS.add(channel);
        }
    }

    /** Opens a channel on a thread of its own, where the kernel cannot tell which MBean asks. */
    public static class InBackground {
        @Inject
        @Named(FACTORY)
        JChannelFactoryMBean factory;

        public void start() throws Exception {
            FutureTask<MuxChannel> opening =
                    new FutureTask<>(() -> factory.createMultiplexerChannel("tcp", "background"));
            new Thread(opening).start();
            CHANNELS.add(opening.get());
        }
    }

    public static class Listening {
        static WeakReference<Listening> latest;

        @Inject
        @Named(FACTORY)
        JChannelFactory factory;

        public void start() {
            latest = new WeakReference<>(this);
            factory.addMembershipListener("tcp", event -> factory.getNodeName());
        }
    }

    public static class NoQualifier {
        @Inject
        MuxChannel channel;
    }

    public static class NoInject {
        @Multiplexed(id = "x")
        MuxChannel channel;
    }

    public static class Static {
        @Inject
        @Multiplexed(id = "x")
        static MuxChannel channel;
    }

    public static class Final {
        @Inject
        @Multiplexed(id = "x")
        final MuxChannel channel = null;
    }

    public static class SameIdTwice extends Base {
        @Inject
        @Multiplexed(id = "field")
        MuxChannel other;
    }

    public static class WrongChannelType {
        @Inject
        @Multiplexed(id = "x")
        String channel;
    }

    public static class UnknownStack extends Base {
        @Inject
        @Multiplexed(id = "x", stack = "absent")
        MuxChannel other;
    }

    public static class WrongBeanType {
        @Inject
        @Named(FACTORY)
        Probe probe;
    }

    public static class NoObjectName {
        @Inject
        @Named("probe")
        Probe probe;
    }

    @RegisterExtension
    final TestNode node = new TestNode();

    @BeforeEach
    void forgetChannels() {
        CHANNELS.clear();
    }

    private void bootEveryStyle() throws IOException {
        Stacks.writeFactory(node);
        node.write(
                "a-service.xml",
                mbean(ByFieldAndSetter.class.getName(), "t:n=members"),
                mbean(ByConstructor.class.getName(), "t:n=constructor"),
                mbean(
                        ByHand.class.getName(),
                        "t:n=hand",
                        "<depends optional-attribute-name='Factory' proxy-type='attribute'>" + FACTORY + "</depends>"));
        node.boot();
    }

    private List<MuxChannel> takeFreshChannels() {
        node.assertState("a-service.xml", STARTED);
        List<MuxChannel> channels = List.copyOf(CHANNELS);
        CHANNELS.clear();
        assertThat(channels)
                .noneMatch(MuxChannel::isClosed)
                .noneMatch(MuxChannel::isConnected)
                .extracting(MuxChannel::getServiceId)
                .containsExactlyInAnyOrder("field", "setter", "constructor", "by-hand");
        return channels;
    }

    @ParameterizedTest
    @ValueSource(strings = {"stop", "destroy", "redeploy"})
    void dependentsOfTheFactoryComeBackWithFreshChannels(String operation) throws Exception {
        bootEveryStyle();
        List<MuxChannel> first = takeFreshChannels();
        if (operation.equals("redeploy")) {
            node.invoke(deployment("mux-service.xml"), "redeploy");
        } else {
            node.invoke(FACTORY, operation);
            node.assertState("a-service.xml", WAITING, FACTORY);
            node.invoke(FACTORY, "start");
        }
        assertThat(first).allMatch(MuxChannel::isClosed);
        takeFreshChannels();
    }

    @Test
    void anMBeanThatIsStoppedGivesUpItsChannelsAndStartsWithFreshOnes() throws Exception {
        bootEveryStyle();
        List<MuxChannel> first = takeFreshChannels();
        List<String> names = List.of("t:n=members", "t:n=constructor", "t:n=hand");
        for (String name : names) {
            node.invoke(name, "stop");
        }
        assertThat(first).allMatch(MuxChannel::isClosed);
        for (String name : names) {
            node.invoke(name, "start");
        }
        takeFreshChannels();
    }

    @Test
    void undeployingClosesWhatWasLeftOpen() throws Exception {
        bootEveryStyle();
        List<MuxChannel> channels = takeFreshChannels();
        node.kernel.undeploy("a-service.xml");
        assertThat(channels).allMatch(MuxChannel::isClosed);
    }

    @Test
    void injectionImpliesTheDependency() throws Exception {
        node.write("a-service.xml", mbean(ByConstructor.class.getName(), "t:n=a"));
        node.write("b-service.xml", mbean(ByName.class.getName(), "t:n=b"));
        node.boot();
        node.assertState("a-service.xml", WAITING, FACTORY);
        node.assertState("b-service.xml", WAITING, "t:n=p");
        for (String version : List.of("one", "two")) {
            node.deploy("p-service.xml", probe("p", TestNode.attribute("FailIn", version)));
            assertThat(node.get("t:n=b", "Seen")).isEqualTo(version + " JMX");
        }
    }

    @Test
    void undeployingClosesAChannelThatWasOpenedOnTheApplicationsOwnThread() throws Exception {
        Stacks.writeFactory(node);
        node.write("a-service.xml", mbean(InBackground.class.getName(), "t:n=a"));
        node.boot();
        assertThat(CHANNELS).singleElement().matches(channel -> !channel.isClosed());

        node.kernel.undeploy("a-service.xml");

        assertThat(CHANNELS).allMatch(MuxChannel::isClosed);
    }

    @Test
    void undeployingRemovesAMembershipListener() throws Exception {
        Stacks.writeFactory(node);
        node.write("a-service.xml", mbean(Listening.class.getName(), "t:n=a"));
        node.boot();
        assertThat(Listening.latest.get()).isNotNull();

        node.kernel.undeploy("a-service.xml");

        TestNode.eventually(() -> {
            System.gc();
            assertThat(Listening.latest.get()).isNull();
        });
    }

    @Test
    void constructorsAndSettersTakeOtherMBeans() throws Exception {
        node.write("a-service.xml", mbean(ByNamedParameters.class.getName(), "t:n=a"), probe("p"), probe("q"));
        node.boot();

        assertThat(node.get("t:n=a", "Seen")).isEqualTo("p q t:n=q");
    }

    @Test
    void theQualifierChoosesAmongFactories() throws Exception {
        Stacks.writeFactory(node);
        node.write("a-service.xml", mbean(Base.class.getName(), "t:n=a"));
        node.write("b-service.xml", mbean(OfSecondFactory.class.getName(), "t:n=b"));
        node.boot();
        node.assertState("b-service.xml", WAITING, "second:name=Multiplexer");

        node.deploy(
                "second-service.xml",
                mbean(
                        JChannelFactory.class.getName(),
                        "second:name=Multiplexer",
                        TestNode.attribute("MultiplexerConfig", node.home.resolve("stacks.xml"))));
        node.invoke(FACTORY, "stop");

        node.assertState("b-service.xml", STARTED);
        assertThat(CHANNELS).extracting(MuxChannel::isClosed).containsExactly(true, false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"old/", ""})
    void javaxInjectIsRefusedWhetherOrNotTheArchiveHoldsIt(String packaged) throws Exception {
        Map<String, byte[]> classes = Sar.compile(
                "package javax.inject; import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) public @interface Inject {}",
                "package old; public class Old { @javax.inject.Inject Object peer; }");
        node.boot();
        byte[] archive = new Sar()
                .classes(classes, packaged)
                .descriptor(mbean("old.Old", "t:n=a"))
                .bytes();

        assertThatThrownBy(() -> node.kernel.deploy("a.sar", archive))
                .hasMessageContaining("use jakarta.inject.Inject");
    }

    static Stream<Arguments> unsatisfiable() {
        return Stream.of(
                Arguments.of(NoQualifier.class, "cannot inject field NoQualifier.channel: it needs one qualifier"),
                Arguments.of(NoInject.class, "has @Multiplexed but no jakarta.inject.Inject"),
                Arguments.of(Final.class, "it is final"),
                Arguments.of(SameIdTwice.class, "injecting field SameIdTwice.other failed"),
                Arguments.of(Static.class, "it is static"),
                Arguments.of(WrongChannelType.class, "is no java.lang.String"),
                Arguments.of(UnknownStack.class, "injecting field UnknownStack.other failed"),
                Arguments.of(WrongBeanType.class, "not a " + Probe.class.getName()),
                Arguments.of(NoObjectName.class, "'probe' is not an MBean name"));
    }

    @ParameterizedTest
    @MethodSource("unsatisfiable")
    void aPointThatCannotBeFilledFailsTheDeploymentAndHoldsNoChannel(Class<?> type, String problem) throws Exception {
        Stacks.writeFactory(node);
        node.write("a-service.xml", mbean(type.getName(), "t:n=a"));
        node.boot();
        node.assertState("a-service.xml", FAILED, problem);
        assertThat(node.has("t:n=a")).isFalse();
        assertThat(node.deploy("b-service.xml", mbean(Base.class.getName(), "t:n=b"))
                        .state())
                .isEqualTo(STARTED);
    }
}
