package io.trunkline.cluster.simulation;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerFrame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.UnaryOperator;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * Runs real gateways, leaders and stores on one thread, with a stepped clock. A list of changes stands in for Raft.
 *
 * <p>Publishers on three nodes send to a channel that refuses messages when it is full. The seed decides which lane,
 * connection or commit runs next. It also decides when a connection breaks or falls silent, when a node crashes, and
 * when a new leader is elected while the old one still runs.
 *
 * <p>An accepted message must be stored once, in its publisher's order and under the id in its receipt. A refused
 * message must never appear. A message whose outcome is unknown may appear at most once. A failure prints the
 * {@code -Dsimulation.first} that replays it.
 *
 * <p>One test hides from the leader that a link is being resumed, and expects the checks to fail. Consumers and
 * transactions are not simulated, and {@code FailoverTest} covers them.
 */
class ClusterSimulationTest {
    private static final int STEPS = 6_000;
    private static final long FIRST_SEED = Long.getLong("simulation.first", 0);
    private static final int SEEDS = Integer.getInteger("simulation.seeds", 50);

    private record Result(NavigableMap<Long, String> stored, Set<WriteOutcome.Kind> outcomes) {}

    private static Result simulate(long seed, UnaryOperator<PeerFrame> inTransit) {
        try {
            var cluster = new SimulatedCluster(seed, inTransit);
            for (int i = 0; i < STEPS; i++) {
                cluster.step();
            }
            cluster.heal();
            return check(cluster.publishers, cluster.stored());
        } catch (AssertionError | IOException | RuntimeException e) {
            throw new AssertionError(
                    "replay with -Dsimulation.first=" + seed + " -Dsimulation.seeds=1: " + e.getMessage(), e);
        }
    }

    private static Result check(List<RecordingPublisher> publishers, NavigableMap<Long, String> stored) {
        Map<String, Long> eventIds = new HashMap<>();
        stored.forEach((eventId, message) -> assertThat(eventIds.put(message, eventId))
                .as("%s is stored twice", message)
                .isNull());
        Set<WriteOutcome.Kind> seen = EnumSet.noneOf(WriteOutcome.Kind.class);
        for (RecordingPublisher publisher : publishers) {
            if (!publisher.gone) {
                assertThat(publisher.receipts)
                        .as("outcomes of %s", publisher.name)
                        .hasSize(publisher.sent);
            }
            assertThat(publisher.error).as("the link of %s", publisher.name).isNull();
            List<Long> order = new ArrayList<>();
            for (int i = 0; i < publisher.sent; i++) {
                String message = publisher.idOf(i);
                Long eventId = eventIds.get(message);
                WriteOutcome.Kind outcome = i < publisher.receipts.size()
                        ? publisher.receipts.get(i).outcome().kind()
                        : WriteOutcome.Kind.UNKNOWN;
                if (outcome == WriteOutcome.Kind.ACCEPTED) {
                    assertThat(eventId)
                            .as("%s was accepted", message)
                            .isEqualTo(publisher.receipts.get(i).firstEventId());
                } else if (outcome == WriteOutcome.Kind.REFUSED) {
                    assertThat(eventId).as("%s was refused", message).isNull();
                }
                seen.add(outcome);
                Optional.ofNullable(eventId).ifPresent(order::add);
            }
            assertThat(order).as("the order of %s", publisher.name).isSorted();
        }
        return new Result(stored, seen);
    }

    @Test
    void acceptedMessagesAreStoredOnceAndInOrderAndRefusedOnesNever() {
        Set<WriteOutcome.Kind> seen = EnumSet.noneOf(WriteOutcome.Kind.class);
        for (long seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) {
            seen.addAll(simulate(seed, UnaryOperator.identity()).outcomes());
        }
        if (SEEDS >= 10) {
            assertThat(seen).containsExactlyInAnyOrder(WriteOutcome.Kind.values());
        }
    }

    @Test
    void aSeedGivesTheSameRunAgain() {
        Result first = simulate(1, UnaryOperator.identity());

        assertThat(first.stored()).isNotEmpty();
        assertThat(simulate(1, UnaryOperator.identity())).isEqualTo(first);
    }

    @Test
    void theChecksFailIfALeaderCannotRecogniseAResend() {
        var lastLink = new AtomicLong();
        UnaryOperator<PeerFrame> asANewLink = frame -> frame instanceof LinkFrame.Open open
                ? new LinkFrame.Open(
                        open.link(),
                        open.role(),
                        open.request(),
                        open.target(),
                        open.mayCreate(),
                        open.storeKey(),
                        new Publisher.Numbering(
                                lastLink.incrementAndGet(), open.numbering().first()),
                        open.holding(),
                        open.returned())
                : frame;

        assertThatThrownBy(() -> LongStream.range(0, 10).forEach(seed -> simulate(seed, asANewLink)))
                .hasMessageContainingAll("-Dsimulation.first=", "is stored twice");
    }
}
