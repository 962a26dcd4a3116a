package io.trunkline.kernel;

import java.nio.file.Files;
import java.io.IOException;
import java.net.InetAddress;
import java.io.InputStream;
import javax.management.JMException;
import java.util.List;
import java.lang.management.ManagementFactory;
import java.util.Map;
import javax.management.ObjectName;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.RegisterExtension;
import java.net.ServerSocket;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import java.io.UncheckedIOException;
import static org.assertj.core.api.Assertions.assertThat;

import static io.trunkline.kernel.Stacks.FACTORY;
import static io.trunkline.kernel.TestNode.deployment;
import static io.trunkline.kernel.TestNode.eventually;

/** Runs the example of docs/applications.md as an archive, on real stacks. */
class ExampleTest {
    private static final List<Path> SOURCES = Stream.of(
                    "java/com/example/VotesMBean.java", "java/com/example/Votes.java", "resources/example/jboss-service.xml")
            .map(Path.of("src/test")::resolve)
            .toList();
    private static final String STACK = "jgroups.mux:type=Stack,name=tcp";

    /** The example again, under another service id and ObjectName. */
    private static final Map<String, byte[]> POLLS = Sar.compile(
            read(SOURCES.get(0)).replace("com.example", "polls"),
            read(SOURCES.get(1)).replace("com.example", "polls").replace("\"votes\"", "\"polls\""));

    private static final List<String> BOTH = List.of("example:service=Votes", "example:service=Polls");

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
        Files.write(node.directory.resolve("polls.sar"), new Sar().classes(POLLS, "").descriptor(TestNode.mbean("polls.Votes", BOTH.get(1))).bytes());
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

    @Test
    void thePageShowsTheSourceAsItIsCompiled() {
        String page = read(Path.of("../../docs/applications.md"));
        for (Path source : SOURCES) {
            assertThat(page).contains(read(source) + "```");
        }
    }

    @Test
    void aJoinerAndEachRestartOfItsFactoryTakeOneFlushForAllServices() throws Exception {
        int seed = Stacks.writeFactory(first);
        writeArchives(first);
        first.boot();
        vote(first);
        awaitCounts(first, 1);

        Stacks.writeFactory(second, "B", Stacks.freePort(), seed);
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
    void redeployingAnApplicationFreesItsClassLoaderWhileTheStackRuns() throws Exception {
        Stacks.writeFactory(first);
        writeArchives(first);
        first.boot();
        for (int round = 0; round < 3; round++) {
            for (String file : List.of("polls.sar", "votes.sar")) {
                vote(first);
                assertThat(first.invoke(deployment(file), "redeploy")).isEqualTo("STARTED");
            }
        }
        eventually(() -> assertThat(loadedCopiesOf("polls.Votes")).isOne());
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
                .filteredOn(thread -> !before.contains(thread) && !thread.getName().matches("(awaitility|junit|ForkJoin|Cleaner|Reference).*"))
                .isEmpty());
    }

    /** Asks the JVM, after a collection, how many classes of this name it holds. */
    private static long loadedCopiesOf(String className) throws JMException {
        System.gc();
        String hierarchy = (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "vmClassHierarchy",
                new Object[] {new String[] {className}}, new String[] {String[].class.getName()});
        return hierarchy.lines().filter(line -> line.contains(className + "/")).count();
    }
}
