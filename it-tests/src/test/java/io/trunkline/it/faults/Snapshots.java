package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;

/** Faults after which a voter needs more than the log can give it. The load goes on throughout. */
final class Snapshots {
    private Snapshots() {}

    static void replaceLeader(Scene scene) throws Exception {
        replace(scene, scene.leader());
    }

    static void replaceFollower(Scene scene) throws Exception {
        replace(scene, scene.follower());
    }

    /** The non-voter, which holds no replica, takes a dead voter's place. That one returns empty, as the non-voter. */
    private static void replace(Scene scene, Node dead) throws Exception {
        Group group = scene.group();
        Node newVoter = scene.outsider();
        assertThat(newVoter.number("AppliedIndex"))
                .as("what %s has applied", newVoter)
                .isNegative();
        stop(scene, dead);
        outrun(scene, 1);
        int printed = newVoter.process.output().length();
        group.replaceVoter(group.leader(), dead, newVoter);
        awaitSnapshot(newVoter, printed);
        eventually().untilAsserted(() -> assertThat(group.voters()).isEqualTo(group.allBut(dead)));
        scene.load().wipe(dead);
        group.start(List.of(dead));
    }

    /** A voter loses its disk and returns under its name. It has forgotten its votes, so it must wait to be let in. */
    static void wipeVoter(Scene scene) throws Exception {
        Group group = scene.group();
        Node wiped = scene.follower();
        stop(scene, wiped);
        outrun(scene, 1);
        scene.load().wipe(wiped);
        group.start(List.of(wiped));
        scene.awaitService(group.nodes());
        // The leader still calls the lost voter, at what is now this node's address.
        eventually().during(Duration.ofSeconds(3)).untilAsserted(() -> assertThat(wiped.number("AppliedIndex"))
                .as("what %s has applied", wiped)
                .isNegative());
        group.replaceVoter(scene.outsider(), wiped, wiped);
        awaitSnapshot(wiped, 0);
    }

    static void stayAway(Scene scene) throws Exception {
        Node absent = scene.follower();
        stop(scene, absent);
        // It is -1 during an election.
        long committed = eventually().until(() -> scene.outsider().number("CommitIndex"), index -> index >= 0);
        outrun(scene, committed + 1);
        scene.group().start(List.of(absent));
        awaitSnapshot(absent, 0);
    }

    private static void stop(Scene scene, Node victim) throws Exception {
        scene.group().kill(List.of(victim));
        scene.group().inspect(List.of(victim));
        scene.awaitService(scene.group().allBut(victim));
    }

    /** Writes until no running voter has this entry in its log any more. */
    private static void outrun(Scene scene, long index) {
        Group group = scene.group();
        for (Node voter : scene.voters()) {
            if (voter.isUp()) {
                eventually().alias(voter + " cuts off its log through " + index).until(() -> {
                    if (voter.firstLogIndex(group.id()) > index) {
                        return true;
                    }
                    Load.addBallast(voter);
                    return false;
                });
            }
        }
    }

    private static void awaitSnapshot(Node node, int printedBefore) {
        eventually().untilAsserted(() -> assertThat(node.process.output().substring(printedBefore))
                .as("what %s has printed", node)
                .contains("installed a snapshot"));
    }
}
