package io.trunkline.mux.cluster;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.jgroups.View;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Members in this JVM, on real loopback stacks. No detector runs out during a test: faults are declared. */
final class Cluster implements AfterEachCallback {
    static final String STACK = "test";
    static final Duration PATIENCE = Duration.ofSeconds(40);
    private static final int MOST_MEMBERS = 5;

    /** Elements for the top of the stack, for members that start from here on. */
    String topProtocols = "";

    private final List<Member> members = new ArrayList<>();
    private final ExecutorService background = Executors.newCachedThreadPool();
    private final int firstPort = freePorts();
    private final List<Path> stackFiles = new ArrayList<>();

    static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .pollInSameThread();
    }

    static List<String> names(View view) {
        return view.getMembers().stream().map(Object::toString).toList();
    }

    /** Below the range from which the system picks ports for outgoing connections. */
    private static int freePorts() {
        while (true) {
            int first = ThreadLocalRandom.current().nextInt(15_000, 32_000);
            if (IntStream.range(first, first + MOST_MEMBERS).allMatch(Cluster::isFree)) {
                return first;
            }
        }
    }

    private static boolean isFree(int port) {
        try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }

    /** A founder waits for no one; a joiner waits until it is answered, however busy the machine is. */
    private Path writeStackFile() {
        String seeds = IntStream.range(firstPort, firstPort + MOST_MEMBERS)
                .mapToObj(port -> "127.0.0.1[" + port + "]")
                .collect(joining(","));
        try {
            stackFiles.add(Files.createTempFile("stacks", ".xml"));
            return Files.writeString(stackFiles.get(stackFiles.size() - 1), """
                    <protocol_stacks><stack name="%s"><config>
                      <TCP bind_addr="127.0.0.1" bind_port="%d" port_range="0" tcp_nodelay="true"/>
                      <DISCARD/>
                      <TCPPING port_range="0" initial_hosts="%s"/>
                      <MERGE3 min_interval="200" max_interval="400"/>
                      <FD_ALL3 timeout="300s" interval="60s"/>
                      <pbcast.NAKACK2 use_mcast_xmit="false" xmit_interval="100"/>
                      <UNICAST3 xmit_interval="100"/>
                      <pbcast.STABLE max_bytes="4M"/>
                      <pbcast.GMS join_timeout="%s" view_ack_collection_timeout="500" leave_timeout="500"
                                  merge_timeout="2s" print_local_addr="false"/>
                      <FRAG2 frag_size="62K"/>%s
                    </config></stack></protocol_stacks>
                    """.formatted(
                            STACK, firstPort, seeds, connected().isEmpty() ? "10" : "20s", topProtocols));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** It joins the group with its first service. */
    Member add(String name) {
        var member = new Member(name, this::writeStackFile, members.size());
        members.add(member);
        return member;
    }

    <T> Future<T> inBackground(Callable<T> task) {
        return background.submit(task);
    }

    /** Cuts the network around these members, and has each side give up on the other. */
    void partition(Member... side) {
        List<Member> inside = Arrays.asList(side);
        List<Member> outside = new ArrayList<>(connected());
        outside.removeAll(inside);
        inside.forEach(member -> member.ignore(outside));
        outside.forEach(member -> member.ignore(inside));
        inside.forEach(member -> member.giveUpOn(outside));
        outside.forEach(member -> member.giveUpOn(inside));
        awaitOneView(inside);
        awaitOneView(outside);
    }

    /** Nothing reaches or leaves the member, which stays in the view. */
    void silence(Member silent) {
        silent.ignore(connected());
        connected().forEach(member -> member.ignore(List.of(silent)));
    }

    void crash(Member victim) {
        List<Member> survivors = new ArrayList<>(connected());
        survivors.remove(victim);
        silence(victim);
        survivors.forEach(member -> member.giveUpOn(List.of(victim)));
        victim.halt();
        awaitOneView(survivors);
    }

    void heal() {
        connected().forEach(Member::hearAll);
        awaitOneView(connected());
    }

    private List<Member> connected() {
        return members.stream().filter(Member::isConnected).toList();
    }

    private static void awaitOneView(List<Member> side) {
        eventually().until(() -> side.stream()
                .map(Member::clusterView)
                .allMatch(view ->
                        view.size() == side.size() && view.equals(side.get(0).clusterView())));
    }

    @Override
    public void afterEach(ExtensionContext context) throws Exception {
        background.shutdownNow();
        connected().forEach(Member::hearAll);
        for (int i = members.size() - 1; i >= 0; i--) {
            members.get(i).close();
        }
        for (Path file : stackFiles) {
            Files.delete(file);
        }
    }
}
