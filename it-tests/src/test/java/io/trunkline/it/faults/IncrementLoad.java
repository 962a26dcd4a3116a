package io.trunkline.it.faults;

import static io.trunkline.it.harness.TestNode.COUNTER;
import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import javax.management.JMException;
import javax.management.JMRuntimeException;
import javax.management.ObjectName;

/**
 * Increments the sample counter through each of three nodes. An increment is accepted if its call returned. Each node's
 * increments have bits of their own in the counter, so a failure says whose were lost or repeated.
 */
final class IncrementLoad implements AutoCloseable {
    private static final int BITS_PER_WRITER = 21;
    private static final long MOST_INCREMENTS = (1L << BITS_PER_WRITER) - 1;
    private static final long GAP_MILLIS = 4;

    private final Map<Node, Writer> writers = new LinkedHashMap<>();
    private final ScheduledExecutorService threads;
    private final List<Exception> unknownOutcomes = new CopyOnWriteArrayList<>();

    IncrementLoad(List<Node> nodes) {
        assertThat(nodes.size() * BITS_PER_WRITER).isLessThan(Long.SIZE);
        threads = Executors.newScheduledThreadPool(nodes.size());
        for (Node node : nodes) {
            var writer = new Writer(node, writers.size() * BITS_PER_WRITER);
            writers.put(node, writer);
            threads.scheduleWithFixedDelay(writer::increment, 0, GAP_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    /** Waits for the node's call to return, and makes no more. A stop would leave that call's outcome unknown. */
    void suspend(Node node) {
        writers.get(node).setSuspended(true);
    }

    void resume(Node node) {
        writers.get(node).setSuspended(false);
    }

    /** Waits until each of these nodes has accepted some more. */
    void awaitProgress(List<Node> nodes) {
        for (Node node : nodes) {
            AtomicLong accepted = writers.get(node).accepted;
            long before = accepted.get();
            eventually().alias(node + " accepts increments").until(() -> accepted.get() > before + 10);
        }
    }

    /** Asserts that every node has each accepted increment once. Each writer rests in turn, while its own are counted. */
    void check() {
        for (Writer writer : writers.values()) {
            writer.setSuspended(true);
            awaitExactShare(writer);
            writer.setSuspended(false);
        }
    }

    /** Ends the load, and asserts the same. */
    void finish() {
        writers.keySet().forEach(this::suspend);
        writers.values().forEach(this::awaitExactShare);
    }

    private void awaitExactShare(Writer writer) {
        assertThat(unknownOutcomes).as("calls with an unknown outcome").isEmpty();
        eventually().untilAsserted(() -> {
            List<Long> shares = new ArrayList<>();
            for (Node host : writers.keySet()) {
                shares.add(writer.share(host.process.number(COUNTER, "Value")));
            }
            assertThat(shares)
                    .as("the increments of %s on each node", writer.node)
                    .containsOnly(writer.accepted.get());
        });
    }

    @Override
    public String toString() {
        return writers.values().stream()
                .map(it -> "%s accepted %s and refused %s".formatted(it.node, it.accepted, it.refused))
                .collect(Collectors.joining("; "));
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }

    private final class Writer {
        final Node node;
        final AtomicLong accepted = new AtomicLong();
        final AtomicLong refused = new AtomicLong();
        private final int shift;
        private boolean suspended;

        Writer(Node node, int shift) {
            this.node = node;
            this.shift = shift;
        }

        synchronized void setSuspended(boolean suspended) {
            this.suspended = suspended;
        }

        synchronized void increment() {
            if (suspended || accepted.get() == MOST_INCREMENTS) {
                return;
            }
            try {
                node.process
                        .jmx()
                        .server()
                        .invoke(new ObjectName(COUNTER), "add", new Object[] {1L << shift}, new String[] {"long"});
                accepted.incrementAndGet();
            } catch (JMException | JMRuntimeException e) {
                // The counter is being deployed, or its send threw. Such an increment must not count.
                refused.incrementAndGet();
            } catch (Exception e) {
                unknownOutcomes.add(e);
                suspended = true;
            }
        }

        long share(long value) {
            return (value >>> shift) & MOST_INCREMENTS;
        }
    }
}
