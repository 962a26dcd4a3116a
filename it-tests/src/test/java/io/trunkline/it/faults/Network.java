package io.trunkline.it.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Gives each node a network namespace of its own, and routes between them in this JVM's, which {@link Sandbox} has made.
 * The clients run here, so they reach every node whatever is cut.
 */
final class Network implements AutoCloseable {
    static final String PATH = "PATH=$PATH:/usr/sbin:/sbin\n";

    /** A check of the reverse path would turn a one-way cut into a full one. */
    static final String ROUTER = """
            ip link set lo up
            echo 1 > /proc/sys/net/ipv4/ip_forward
            for scope in all default; do echo 0 > /proc/sys/net/ipv4/conf/$scope/rp_filter; done
            """;

    /** Every port that a node listens on is below those that a new namespace gives to outgoing connections. */
    static final String LISTENING_PORTS = "ipproto tcp dport 1-32767";

    private static final String LINK = """
            ip link add to$1 type veth peer name eth0 netns $2
            ip address add 10.79.$1.1/24 dev to$1
            ip link set to$1 up
            nsenter --target $2 --net sh -ec "ip link set lo up; ip address add 10.79.$1.2/24 dev eth0
                ip link set eth0 up; ip route add default via 10.79.$1.1"
            """;

    private final List<Process> holders = new ArrayList<>();
    private final List<String> rules = new ArrayList<>();

    /** Only a namespace that was just made has no address at all, so this changes no network that anyone uses. */
    Network() throws Exception {
        assertThat(shell("ip -o address"))
                .as("the addresses of this network namespace, which must be new")
                .isEmpty();
        shell(ROUTER);
    }

    static String host(TestNode node) {
        return "10.79." + subnet(node) + ".2";
    }

    private static int subnet(TestNode node) {
        return node.name().charAt(0);
    }

    void connect(List<Node> nodes) throws Exception {
        String seeds = nodes.stream()
                .map(node -> node.host + ":" + node.process.port(7800))
                .collect(Collectors.joining(","));
        for (Node node : nodes) {
            Process holder = new ProcessBuilder("unshare", "--net", "sh", "-c", "echo made; exec cat").start();
            holders.add(holder);
            assertThat(holder.inputReader(UTF_8).readLine()).isEqualTo("made");
            shell("set -- %d %d%n%s".formatted(subnet(node.process), holder.pid(), LINK));
            node.editCommand(usual -> {
                List<String> command = new ArrayList<>(List.of("nsenter", "--target=" + holder.pid(), "--net"));
                command.addAll(usual);
                command.set(command.indexOf("--seeds") + 1, seeds);
                command.addAll(List.of("--bind", node.host, "--insecure"));
                return command;
            });
        }
    }

    /** Loses every packet between the two sides. */
    void split(List<Node> one, List<Node> other) throws Exception {
        add(Stream.concat(rules(one, other, ""), rules(other, one, "")).toList());
    }

    /** Makes these sides the only cut. What was cut before and is cut now never works in between. */
    void divide(List<List<Node>> sides) throws Exception {
        List<String> wanted = sides.stream()
                .flatMap(one ->
                        sides.stream().filter(other -> !other.equals(one)).flatMap(other -> rules(one, other, "")))
                .toList();
        add(wanted.stream().filter(rule -> !rules.contains(rule)).toList());
        apply("delete", rules.stream().filter(rule -> !wanted.contains(rule)).toList());
        rules.retainAll(wanted);
    }

    /** Loses the packets of one direction. What the other side sends still arrives, until TCP misses its answers. */
    void dropPackets(List<Node> from, List<Node> to) throws Exception {
        add(rules(from, to, "").toList());
    }

    /** Stops the connections that one side opens, as a firewall would. Those that the other side opens work. */
    void dropCalls(List<Node> from, List<Node> to) throws Exception {
        add(rules(from, to, LISTENING_PORTS).toList());
    }

    void heal() throws Exception {
        apply("delete", rules);
        rules.clear();
    }

    /** Tries a new connection from inside a node's namespace to another node's AMQP port. */
    boolean canCall(Node from, Node to) throws Exception {
        String call = "nsenter --target %d --net timeout 0.5 bash -c ': </dev/tcp/%s/%d' && echo yes || echo no";
        return shell(call.formatted(from.process.pid(), to.host, to.amqpPort())).contains("yes");
    }

    private static Stream<String> rules(List<Node> from, List<Node> to, String ports) {
        return from.stream().flatMap(source -> to.stream()
                .map(target -> "priority 10 from %s to %s %s blackhole".formatted(source.host, target.host, ports)));
    }

    private void add(List<String> more) throws Exception {
        apply("add", more);
        rules.addAll(more);
    }

    private static void apply(String verb, List<String> rules) throws Exception {
        shell(rules.stream()
                .map(rule -> "rule " + verb + " " + rule + "\n")
                .collect(Collectors.joining("", "ip -batch - <<END\n", "END")));
    }

    private static String shell(String script) throws Exception {
        return Trunkline.run(new ProcessBuilder("sh", "-ec", PATH + script)).assertSucceeded();
    }

    @Override
    public void close() {
        holders.forEach(Process::destroyForcibly);
    }
}
