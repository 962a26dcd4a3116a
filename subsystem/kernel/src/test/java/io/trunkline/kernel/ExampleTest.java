package io.trunkline.kernel;

import static io.trunkline.kernel.Stacks.FACTORY;
import static io.trunkline.kernel.TestNode.deployment;
import static io.trunkline.kernel.TestNode.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.mux.Multiplexed;
import io.trunkline.mux.MuxChannel;
import jakarta.inject.Inject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the example of docs/guide/first-application.md as an archive, on real stacks. */
class ExampleTest {
    private static final List<Path> SOURCES = Stream.of(
                    "java/com/example/VotesMBean.java",
                    "java/com/example/Votes.java",
                    "resources/example/jboss-service.xml")
            .map(Path.of("src/test")::resolve)
            .toList();
    private static final String STACK = "jgroups.mux:type=Stack,name=tcp";

    /** The example again, under another service id and ObjectName. */
    private static final Map<String, byte[]> POLLS = Sar.compile(
            read(SOURCES.get(0)).replace("com.example", "polls"),
            read(SOURCES.get(1)).replace("com.example", "polls").replace("\"votes\"", "\"polls\""));

    private static final List<String> BOTH = List.of("example:service=Votes", "example:service=Polls");

    private static final Map<String, byte[]> CALLER = Sar.compile("""
            package caller;
            import io.trunkline.mux.*;
            import org.jgroups.blocks.*;
            public class Caller {
                @jakarta.inject.Inject @Multiplexed(id = "caller") MuxChannel channel;
                public String echo(String text) { return text; }
                public void start() throws Exception {
                    RpcDispatcher dispatcher = new RpcDispatcher(channel, this);
                    channel.connect();
                    MethodCall call = new MethodCall(Caller.class.getMethod("echo", String.class), "x");
                    if (!"x".equals(dispatcher.callRemoteMethods(null, call, RequestOptions.SYNC()).getFirst())) {
                        throw new IllegalStateException("no echo");
                    }
                }
            }
            """);

    /** Keeps the stack connected, and with it the count of rounds. */
    public static class Keeper {
        @Inject
        @Multiplexed(id = "keeper")
        MuxChannel channel;

        public void start() throws Exception {
            channel.connect();
        }
    }

    public static class NeverConnects extends Probe {
        @Inject
        @Multiplexed(id = "never", state = true)
        MuxChannel channel;
    }

    @RegisterExtension
    final TestNode first = new TestNode();

    @RegisterExtension
    final TestNode second = new TestNode();

    private static String read(Path file) {
        try {
            return Files.readString(file).replace("\r\n", "\n");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static void writeArchives(TestNode node) throws IOException {
        Sar votes = new Sar().text("META-INF/jboss-service.xml", read(SOURCES.get(2)));
        for (String name : List.of("com/example/Votes.class", "com/example/VotesMBean.class")) {
            try (InputStream in = ExampleTest.class.getResourceAsStream("/" + name)) {
                votes.entry(name, in.readAllBytes());
            }
        }
        Files.write(node.directory.resolve("votes.sar"), votes.bytes());
        Files.write(
                node.directory.resolve("polls.sar"),
                new Sar()
                        .classes(POLLS, "")
                        .descriptor(TestNode.mbean("polls.Votes", BOTH.get(1)))
                        .bytes());
    }

    private static void vote(TestNode node) throws JMException {
        for (String name : BOTH) {
            node.invoke(name, "vote", "yes");
        }
    }

    private static void awaitCounts(TestNode node, long count) {
        for (String name : BOTH) {
            eventually(() -> assertThat(node.invoke(name, "count", "yes")).isEqualTo(count));
        }
    }

    /** The first node holds one vote in each service; the second has a factory that will find it. */
    private void bootFirstAndPrepareSecond() throws Exception {
        int seed = Stacks.writeFactory(first);
        writeArchives(first);
        first.boot();
        vote(first);
        awaitCounts(first, 1);

        Stacks.writeFactory(second, "B", Stacks.freePort(), seed);
    }

    @Test
    void thePageShowsTheSourceAsItIsCompiled() {
        String page = read(Path.of("../../docs/guide/first-application.md"));
        for (Path source : SOURCES) {
            assertThat(page).contains(read(source) + "```");
        }
    }

    @Test
    void aJoinerAndEachRestartOfItsFactoryTakeOneFlushForAllServices() throws Exception {
        bootFirstAndPrepareSecond();
        writeArchives(second);
        second.boot();
        awaitCounts(second, 1);
        assertThat(((Number) second.get(STACK, "FlushRounds")).intValue()).isOne();

        second.invoke(FACTORY, "stop");
        vote(first);
        second.invoke(FACTORY, "start");
        awaitCounts(second, 2);
        assertThat(((Number) second.get(STACK, "FlushRounds")).intValue()).isOne();

        second.invoke(deployment("mux-service.xml"), "redeploy");
        vote(second);
        awaitCounts(second, 3);
        awaitCounts(first, 3);
        assertThat(((Number) second.get(STACK, "FlushRounds")).intValue()).isOne();
    }

    @Test
    void dependentsComeBackInOneFlushAndALaterServiceGetsItsOwn() throws Exception {
        bootFirstAndPrepareSecond();
        second.write("base-service.xml", TestNode.probe("base"));
        second.write("keeper-service.xml", TestNode.mbean(Keeper.class.getName(), "t:n=keeper"));
        for (String name : BOTH) {
            String code = name.endsWith("Votes") ? "com.example.Votes" : "polls.Votes";
            Files.write(
                    second.directory.resolve(name.endsWith("Votes") ? "votes.sar" : "polls.sar"),
                    new Sar()
                            .classes(POLLS, "")
                            .descriptor(TestNode.mbean(code, name, TestNode.depends("t:n=base")))
                            .bytes());
        }
        second.boot();
        awaitCounts(second, 1);

        second.invoke("t:n=base", "stop");
        vote(first);
        awaitCounts(first, 2);
        second.invoke("t:n=base", "start");
        awaitCounts(second, 2);
        assertThat(second.get(STACK, "FlushRounds")).isEqualTo(2L);

        second.invoke(deployment("polls.sar"), "redeploy");
        awaitCounts(second, 2);
        assertThat(second.get(STACK, "FlushRounds")).isEqualTo(3L);
    }

    @Test
    void aServiceThatFailsToStartDoesNotHoldUpTheOthersState() throws Exception {
        bootFirstAndPrepareSecond();
        writeArchives(second);
        second.write(
                "z-service.xml",
                TestNode.mbean(NeverConnects.class.getName(), "t:n=z", TestNode.attribute("FailIn", "start")));
        second.boot();

        second.assertState("z-service.xml", DeploymentState.FAILED, "told to fail");
        awaitCounts(second, 1);
        assertThat(second.get(STACK, "FlushRounds")).isEqualTo(1L);
    }

    @Test
    void redeployingApplicationsFreesTheirClassLoadersWhileTheStackRuns() throws Exception {
        bootFirstAndPrepareSecond();
        writeArchives(second);
        Files.write(
                second.directory.resolve("caller.sar"),
                new Sar()
                        .classes(CALLER, "")
                        .descriptor(TestNode.mbean("caller.Caller", "t:n=caller"))
                        .bytes());
        second.boot();
        for (int round = 0; round < 3; round++) {
            for (String file : List.of("caller.sar", "polls.sar", "votes.sar")) {
                awaitCounts(second, 1);
                assertThat(second.invoke(deployment(file), "redeploy")).isEqualTo("STARTED");
            }
        }

        eventually(() ->
                assertThat(loadedCopiesOf("polls.Votes")).as("one on each node").isEqualTo(2));
        eventually(() -> assertThat(loadedCopiesOf("caller.Caller")).isOne());
    }

    @Test
    void redeployingTheFactoryLeaksNoThreadSocketOrMBean() throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        int port = Stacks.writeFactory(first);
        writeArchives(first);
        first.boot();
        Set<ObjectName> mbeans = first.server.queryNames(null, null);
        for (int round = 0; round < 5; round++) {
            first.invoke(deployment("mux-service.xml"), "redeploy");
            assertThat(first.kernel.deployments()).allMatch(each -> each.state() == DeploymentState.STARTED);
        }
        assertThat(first.server.queryNames(null, null)).isEqualTo(mbeans);
        first.kernel.close();
        new ServerSocket(port, 1, InetAddress.getLoopbackAddress()).close();
        eventually(() -> assertThat(Thread.getAllStackTraces().keySet())
                .filteredOn(thread -> !before.contains(thread)
                        && !thread.getName().matches("(awaitility|junit|ForkJoin|Cleaner|Reference).*"))
                .isEmpty());
    }

    /** Asks the JVM, after a collection, how many classes of this name it holds. */
    private static long loadedCopiesOf(String className) throws JMException {
        System.gc();
        String hierarchy = (String) ManagementFactory.getPlatformMBeanServer()
                .invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "vmClassHierarchy",
                        new Object[] {new String[] {className}},
                        new String[] {String[].class.getName()});
        return hierarchy.lines().filter(line -> line.contains(className + "/")).count();
    }
}
