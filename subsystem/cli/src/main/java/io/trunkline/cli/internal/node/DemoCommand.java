package io.trunkline.cli.internal.node;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.cli.internal.local.LocalCluster;
import io.trunkline.cli.internal.local.LocalNode;
import io.trunkline.node.spi.home.Installation;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
        name = "demo",
        description = {
            "Runs a short demonstration on three temporary nodes.",
            "It shows services that share one JGroups channel, a node that joins under load, and"
                    + " service views. The nodes use free ports, and the command deletes their homes at the end."
        })
public final class DemoCommand implements Callable<Integer> {
    private static final String STACK = "jgroups.mux:type=Stack,name=tcp";
    private static final String SERVICE = "jgroups.mux:type=Service,stack=tcp,name=";
    private static final String CACHE = "trunkline.sample:service=Cache";
    private static final String CHAT = "trunkline.sample:service=Chat";
    private static final String COUNTER = "trunkline.sample:service=Counter";
    private static final String ROLL_CALL = "trunkline.sample:service=RollCall";
    private static final int INCREMENTS_PER_SECOND = 5_000;
    private static final int MAX_INCREMENTS = 1_000_000;
    private static final long PATIENCE_SECONDS = 60;

    @Override
    public Integer call() throws CommandException, IOException, InterruptedException {
        try (var cluster = new LocalCluster(Installation.current(), 3)) {
            say("Starting nodes A and B, each a process with a temporary home and free ports.");
            NodeClient a = cluster.node(0).start().client();
            NodeClient b = cluster.node(1).start().client();
            showSharing(a, b);
            NodeClient c = showJoinUnderLoad(a, b, cluster.node(2));
            showServiceViews(a, b, c);
        }
        say("%nThe nodes are stopped and their homes deleted. Start one of your own with: trunkline run");
        return 0;
    }

    private static void showSharing(NodeClient a, NodeClient b) throws CommandException, InterruptedException {
        say("%n1. Four applications share one channel");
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
        NodeClient c = joiner.start().client();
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
        long tookMillis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
        say("   A roll call from C is answered by %s in %d ms, with no wait for B.", answers, tookMillis);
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
