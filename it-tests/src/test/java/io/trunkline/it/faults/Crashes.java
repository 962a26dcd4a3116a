package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.faults.History.Outcome;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** Faults that signals make. */
final class Crashes {
    /** A leader without followers writes only a few more entries, so each attempt to strand an event is a gamble. */
    private static final int ATTEMPTS = 25;

    private Crashes() {}

    static void killLeader(Scene scene) throws Exception {
        killOne(scene, scene.leader());
    }

    static void killFollower(Scene scene) throws Exception {
        killOne(scene, scene.follower());
    }

    private static void killOne(Scene scene, Node victim) throws Exception {
        Group group = scene.group();
        group.kill(List.of(victim));
        scene.awaitService(group.allBut(victim));
        group.inspect(List.of(victim));
        group.start(List.of(victim));
    }

    static void killBothFollowers(Scene scene) throws Exception {
        Group group = scene.group();
        scene.inMinority(
                List.of(scene.leader(), scene.outsider()),
                () -> group.kill(scene.followers()),
                () -> group.inspect(scene.followers()),
                () -> group.start(scene.followers()));
    }

    /** The old leader comes back last, so whatever it alone has written is not there to be found. */
    static void killAllVoters(Scene scene) throws Exception {
        Group group = scene.group();
        group.kill(scene.voters());
        group.inspect(scene.voters());
        group.start(scene.followers());
        scene.awaitService(group.allBut(scene.leader()));
        group.start(List.of(scene.leader()));
    }

    static void killAllNodes(Scene scene) throws Exception {
        Group group = scene.group();
        group.kill(group.nodes());
        group.inspect(scene.voters());
        group.start(group.nodes());
    }

    /** It wakes up believing that it leads, with its clients' requests waiting in its sockets. */
    static void freezeLeader(Scene scene) throws Exception {
        freeze(scene, scene.leader());
    }

    static void freezeNonVoter(Scene scene) throws Exception {
        freeze(scene, scene.outsider());
    }

    private static void freeze(Scene scene, Node victim) throws Exception {
        victim.process.freeze();
        scene.awaitService(scene.group().allBut(victim));
        victim.process.thaw();
    }

    /**
     * The followers are frozen while the leader goes on writing, and are killed before they can read their sockets. They
     * then elect one of themselves, and the old leader has to give up the end of its log.
     */
    static void returnWithUncommittedEntries(Scene first) throws Exception {
        Group group = first.group();
        Scene scene = first;
        Set<Event> orphans = strandEvents(scene);
        for (int attempt = 1; orphans.isEmpty() && attempt < ATTEMPTS; attempt++) {
            group.signal("CONT", scene.followers());
            scene.awaitService(group.nodes());
            scene = Scene.of(group, scene.load(), scene.history(), scene.network(), scene.random());
            orphans = strandEvents(scene);
        }
        assertThat(orphans).as("events in the leader's log alone").isNotEmpty();
        Trial.say("  %s alone has %d events in its log".formatted(scene.leader(), orphans.size()));
        group.kill(scene.voters());
        group.inspect(scene.voters());
        group.start(scene.followers());
        scene.awaitService(group.allBut(scene.leader()));
        group.start(List.of(scene.leader()));
        group.awaitServing();

        Map<Event, History.Publish> publishes = scene.history().publishes();
        for (Event orphan : orphans) {
            assertThat(publishes.get(orphan).outcome())
                    .as("the outcome of %s", orphan)
                    .isNotEqualTo(Outcome.ACCEPTED);
            // From here on the checker objects if it turns up anywhere.
            scene.history().answered(orphan, Outcome.REFUSED);
        }
    }

    /** Returns the events that only the leader has written, and that nobody will resend once it is dead. */
    private static Set<Event> strandEvents(Scene scene) throws Exception {
        Group group = scene.group();
        Node leader = scene.leader();
        // Older events may be missing from a follower's log because it has cut off the beginning.
        Set<Event> older = scene.history().publishes().keySet();
        group.signal("STOP", scene.followers());
        eventually().alias(leader + " misses its majority").until(() -> !leader.get("Problem")
                .isEmpty());
        Set<Event> orphans = eventually().until(() -> leader.eventsInLog(group.id()), Objects::nonNull);
        orphans.removeIf(event -> older.contains(event) || !event.client().endsWith("-at-" + leader));
        for (Node follower : scene.followers()) {
            orphans.removeAll(follower.eventsInLog(group.id()));
        }
        return orphans;
    }

    /** The JMS client starts on the node that goes first, and must get on while each one is away. */
    static void restartInTurn(Scene scene) throws Exception {
        Group group = scene.group();
        List<Node> order = new ArrayList<>(group.nodes());
        Collections.shuffle(order, scene.random());
        try (var jms = new JmsLoad(group, order.get(0), scene.history())) {
            jms.awaitProgress();
            for (Node node : order) {
                group.terminate(List.of(node));
                jms.awaitProgress();
                group.start(List.of(node));
                group.awaitServing();
            }
            jms.finish();
        }
    }
}
