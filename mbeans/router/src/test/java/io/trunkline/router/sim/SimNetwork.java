package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * Real cores, joined by wires in memory. A seeded choice decides which router or wire acts next, and time passes only
 * when a test says so.
 */
final class SimNetwork {
    static final long MEMORY_BYTES = 256 << 20;

    final Random random;
    final Map<String, SimRouter> routers = new TreeMap<>();

    /** The costs of the connectors, by the names of the router that dials and the other. */
    final Map<List<String>, Integer> edges = new LinkedHashMap<>();

    final Set<List<String>> cut = new HashSet<>();
    final List<SimWire> wires = new ArrayList<>();

    /** Those that were killed too. */
    final List<SimRouter> started = new ArrayList<>();

    long framedBytes;

    private final List<Runnable> ready = new ArrayList<>();

    SimNetwork(long seed) {
        random = new Random(seed);
    }

    SimRouter add(String name) {
        return start(name, 1);
    }

    /** It has the connectors of any earlier router of this name. */
    SimRouter start(String name, long incarnation) {
        var router = new SimRouter(this, name, incarnation);
        routers.put(name, router);
        started.add(router);
        edges.forEach((ends, cost) -> {
            if (ends.get(0).equals(name)) {
                router.connect(ends.get(1), cost);
            }
        });
        return router;
    }

    SimRouter router(String name) {
        return routers.containsKey(name) ? routers.get(name) : add(name);
    }

    /** From text such as {@code A-B B-C:5}. */
    SimNetwork join(String topology) {
        for (String edge : topology.split(" ", -1)) {
            String[] parts = edge.split("[-:]", -1);
            connect(parts[0], parts[1], parts.length > 2 ? Integer.parseInt(parts[2]) : 1);
        }
        return run();
    }

    /** Or changes the cost. */
    void connect(String from, String to, int cost) {
        router(to);
        edges.put(List.of(from, to), cost);
        router(from).connect(to, cost);
    }

    void fail(List<String> edge) {
        cut.add(edge);
        List.copyOf(wires).stream().filter(wire -> wire.edge.equals(edge)).forEach(SimWire::sever);
    }

    void kill(String name) {
        routers.remove(name).dead = true;
        List.copyOf(wires).stream().filter(wire -> wire.edge.contains(name)).forEach(SimWire::sever);
    }

    void dial(SimRouter from, String to, Terminal terminal) {
        List<String> edge = List.of(from.name, to);
        if (cut.contains(edge) || !routers.containsKey(to)) {
            terminal.closed("connection refused");
        } else {
            SimWire.pair(this, edge, terminal, routers.get(to).core.accept());
        }
    }

    void schedule(Runnable step) {
        ready.add(step);
    }

    void steps(int count) {
        for (int i = 0; i < count && !ready.isEmpty(); i++) {
            Collections.swap(ready, random.nextInt(ready.size()), ready.size() - 1);
            ready.remove(ready.size() - 1).run();
        }
    }

    /** Until nothing more happens without time passing. */
    SimNetwork run() {
        steps(5_000_000);
        assertThat(ready).as("the network has come to rest").isEmpty();
        return this;
    }

    SimNetwork pass(long millis) {
        for (long left = millis; left > 0; left -= 1_000) {
            long step = Math.min(left, 1_000);
            routers.values().forEach(router -> router.pass(step));
            run();
        }
        return this;
    }
}
