package io.trunkline.cli.internal.node;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.RemoteCoordination;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.cli.internal.local.LocalCluster;
import io.trunkline.cli.internal.local.LocalNode;
import io.trunkline.node.spi.home.Installation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        description = {
            "Runs a short demonstration on three temporary nodes.",
            "It shows services that share one JGroups channel, a node that joins under load, service views,"
                    + " a stock that cannot be oversold, and a singleton that moves. The nodes use free ports, and the command deletes their homes at the end."
        })
public final class DemoCommand implements Callable<Integer> {
    private static final String STACK = "jgroups.mux:type=Stack,name=tcp";
    private static final String SERVICE = "jgroups.mux:type=Service,stack=tcp,name=";
    private static final String CACHE = "trunkline.sample:service=Cache";
    private static final String CHAT = "trunkline.sample:service=Chat";
    private static final String COUNTER = "trunkline.sample:service=Counter";
    private static final String ROLL_CALL = "trunkline.sample:service=RollCall";
    private static final String STOCK = "trunkline.sample:service=Stock";
    private static final String SCHEDULER = "trunkline.sample:service=Scheduler";
    private static final String SINGLETON = "trunkline:type=Singleton,name=scheduler";
    private static final String[] VOTERS = {"--voters", "A,B,C"};
    private static final long ITEMS = 100;
    private static final int ORDERS_PER_NODE = 50;
    private static final int INCREMENTS_PER_SECOND = 5_000;
    private static final int MAX_INCREMENTS = 1_000_000;
    private static final long PATIENCE_SECONDS = 60;

    @Override
    public Integer call() throws CommandException, IOException, InterruptedException {
        try (var cluster = new LocalCluster(Installation.current(), 3)) {
            say("Starting nodes A and B, each a process with a temporary home and free ports.");
            NodeClient a = cluster.node(0).start(VOTERS).client();
            NodeClient b = cluster.node(1).start(VOTERS).client();
            showSharing(a, b);
            NodeClient c = showJoinUnderLoad(a, b, cluster.node(2));
            showServiceViews(a, b, c);
            showStock(a, b, c);
            showSingleton(List.of(cluster.node(0), cluster.node(1), cluster.node(2)));
        }
        say("%nThe nodes are stopped and their homes deleted. Start one of your own with: trunkline run");
        return 0;
    }

    private static void showSharing(NodeClient a, NodeClient b) throws CommandException, InterruptedException {
        say("%n1. Applications share one channel");
        awaitSize(a, SERVICE + "cache", "ServiceView", 2);
        awaitSize(a, SERVICE + "chat", "ServiceView", 2);
        say("   Stack tcp has the cluster view %s.", a.strings(STACK, "ClusterView"));
        a.invoke(CACHE, "put", "greeting", "hello");
        b.invoke(CHAT, "say", "anyone there?");
        await("the cache entry to reach B", () -> b.invoke(CACHE, "get", "greeting") != null);
        awaitSize(a, CHAT, "History", 1);
        say("   A puts greeting=hello in the cache; B reads '%s'.", b.invoke(CACHE, "get", "greeting"));
        say("   B says a line in the chat; A has %s.", a.strings(CHAT, "History"));
    }

    private static NodeClient showJoinUnderLoad(NodeClient a, NodeClient b, LocalNode joiner)
            throws CommandException, IOException, InterruptedException {
        say("%n2. A node joins under load, and one flush brings it all the state");
        for (NodeClient writer : List.of(a, b)) {
            writer.invoke(COUNTER, "generate", MAX_INCREMENTS, INCREMENTS_PER_SECOND);
        }
        say("   A and B each add 1 to the counter %,d times a second, while C starts.", INCREMENTS_PER_SECOND);
        NodeClient c = joiner.start(VOTERS).client();
        await("C's state", () -> Boolean.TRUE.equals(c.get(SERVICE + "counter", "Ready")));
        say("   C is ready. Flush rounds: %d. Counter so far: %,d.", c.number(STACK, "FlushRounds"), value(c));
        say(
                "   Its cache has greeting=%s, and its chat %s.",
                c.invoke(CACHE, "get", "greeting"), c.strings(CHAT, "History"));
        a.invoke(COUNTER, "stopGenerating");
        b.invoke(COUNTER, "stopGenerating");
        long sent = a.number(COUNTER, "Generated") + b.number(COUNTER, "Generated");
        await("all counters to reach " + sent, () -> value(a) == sent && value(b) == sent && value(c) == sent);
        say("   The writers stop, having sent %,d. A has %,d, B %,d and C %,d.", sent, value(a), value(b), value(c));
        return c;
    }

    private static void showServiceViews(NodeClient a, NodeClient b, NodeClient c)
            throws CommandException, InterruptedException {
        say("%n3. Each service has its own view");
        say("   A roll call from A is answered by %s.", NodeClient.strings(a.invoke(ROLL_CALL, "call")));
        b.invoke(NodeClient.KERNEL, "undeploy", "sample-rollcall.sar");
        awaitSize(c, SERVICE + "rollcall", "ServiceView", 2);
        say(
                "   B undeploys the roll call. Its service view is now %s;",
                c.strings(SERVICE + "rollcall", "ServiceView"));
        say("   the cluster view is still %s.", c.strings(STACK, "ClusterView"));
        long startNanos = System.nanoTime();
        List<String> answers = NodeClient.strings(c.invoke(ROLL_CALL, "call"));

        say("   A roll call from C is answered by %s in %d ms, with no wait for B.", answers, millisSince(startNanos));
    }

    private static void showStock(NodeClient a, NodeClient b, NodeClient c)
            throws CommandException, InterruptedException {
        say("%n4. An ordered service cannot be oversold");
        List<NodeClient> nodes = List.of(a, b, c);
        for (NodeClient node : nodes) {
            await("the stock's state", () -> Boolean.TRUE.equals(node.get(SERVICE + "stock", "Ready")));
        }
        a.invoke(STOCK, "restock", ITEMS);
        say(
                "   A restocks %d items. Then A, B and C each try to reserve %d, one by one and all at the same time.",
                ITEMS, ORDERS_PER_NODE);
        List<Integer> granted = reserveAtOnce(nodes);
        say(
                "   A gets %d, B %d and C %d, which makes %d.",
                granted.get(0),
                granted.get(1),
                granted.get(2),
                granted.stream().mapToInt(Integer::intValue).sum());
        say(
                "   A has %s left, B %s and C %s.",
                a.invoke(STOCK, "count"), b.invoke(STOCK, "count"), c.invoke(STOCK, "count"));
    }

    /** Returns how many items each node got. */
    private static List<Integer> reserveAtOnce(List<NodeClient> nodes) throws CommandException, InterruptedException {
        ExecutorService buyers = Executors.newFixedThreadPool(nodes.size());
        try {
            List<Future<Integer>> orders = nodes.stream()
                    .map(node -> buyers.submit(() -> reserve(node)))
                    .toList();
            List<Integer> granted = new ArrayList<>();
            for (Future<Integer> order : orders) {
                granted.add(order.get());
            }
            return granted;
        } catch (ExecutionException e) {
            throw new CommandException("a reservation failed: " + e.getMessage(), e);
        } finally {
            buyers.shutdownNow();
        }
    }

    private static int reserve(NodeClient node) throws CommandException {
        int granted = 0;
        for (int i = 0; i < ORDERS_PER_NODE; i++) {
            if (Boolean.TRUE.equals(node.invoke(STOCK, "reserve", 1L))) {
                granted++;
            }
        }
        return granted;
    }

    private static void showSingleton(List<LocalNode> nodes) throws CommandException, InterruptedException {
        say("%n5. A singleton runs on one node, and each new owner gets a higher fencing token");
        LocalNode first = awaitScheduler(nodes);
        say("   The scheduler is active on %s, with token %d.", first.name(), token(first));
        RemoteCoordination voters = RemoteCoordination.required(first.client());
        await(
                "another candidate",
                () -> !first.client().strings(SINGLETON, "Waiters").isEmpty());
        voters.moveSingleton("scheduler", "");
        LocalNode second = awaitScheduler(without(first, nodes));
        say("   An operator moves it. It is active on %s, with token %d.", second.name(), token(second));
        long startNanos = System.nanoTime();
        second.kill();
        LocalNode third = awaitScheduler(without(second, nodes));
        say(
                "   %s is killed. After %,d ms it is active on %s, with token %d.",
                second.name(), millisSince(startNanos), third.name(), token(third));
    }

    /** Returns the one of these nodes on which it is active. */
    private static LocalNode awaitScheduler(List<LocalNode> nodes) throws CommandException, InterruptedException {
        List<LocalNode> active = new ArrayList<>();
        await("the scheduler to become active", () -> {
            for (LocalNode node : nodes) {
                if (Boolean.TRUE.equals(node.client().get(SCHEDULER, "Active"))) {
                    active.add(node);
                }
            }
            return !active.isEmpty();
        });
        return active.get(0);
    }

    private static List<LocalNode> without(LocalNode one, List<LocalNode> nodes) {
        return nodes.stream().filter(node -> !node.equals(one)).toList();
    }

    private static long token(LocalNode node) throws CommandException {
        return node.client().number(SCHEDULER, "Token");
    }

    private static long millisSince(long startNanos) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    }

    private static long value(NodeClient node) throws CommandException {
        return node.number(COUNTER, "Value");
    }

    private interface Condition {
        boolean holds() throws CommandException;
    }

    private static void awaitSize(NodeClient node, String mbean, String attribute, int size)
            throws CommandException, InterruptedException {
        await(
                "%s of %s to have %d entries".formatted(attribute, mbean, size),
                () -> node.strings(mbean, attribute).size() == size);
    }

    private static void await(String what, Condition condition) throws CommandException, InterruptedException {
        long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!condition.holds()) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new CommandException(
                        "the demo gave up after waiting %d s for %s".formatted(PATIENCE_SECONDS, what));
            }
            Thread.sleep(20);
        }
    }

    @SuppressWarnings("AnnotateFormatMethod") // the annotation is not on the class path
    private static void say(String format, @Nullable Object... values) {
        System.out.println(format.formatted(values));
    }
}
