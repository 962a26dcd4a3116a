package io.trunkline.router.sim;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.network.AmqpSockets;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.messaging.spi.transaction.RemoteParts;
import io.trunkline.router.internal.address.Treatment;
import io.trunkline.router.internal.core.RouterCore;
import io.trunkline.security.spi.Caller;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A core, and the queue that a thread would serve. */
final class SimRouter implements RouterTransport {
    final String name;
    final MemoryBudget memory = new MemoryBudget(SimNetwork.MEMORY_BYTES);
    final AccessGuard guard = new AccessGuard();
    final RouterCore core;
    boolean dead;
    long actionCount;

    private final SimNetwork network;
    private final ArrayDeque<Runnable> actions = new ArrayDeque<>();
    private final List<Runnable> timers = new ArrayList<>();
    private long nowMillis;

    SimRouter(SimNetwork network, String name, long incarnation) {
        this.network = network;
        this.name = name;
        core = new RouterCore(
                name, incarnation, memory, guard, (group, action) -> submit(action), this::schedule, RemoteParts::new);
        Treatment.forUsers().forEach(treatment -> core.addresses().configure(treatment.label() + "/#", treatment));
        core.connectors().useNetwork(this);
    }

    void submit(Runnable action) {
        actionCount++;
        actions.add(action);
        if (actions.size() == 1) {
            network.schedule(this::work);
        }
    }

    /** Any delay lasts until time passes. */
    private void schedule(long delayMillis, Runnable task) {
        if (delayMillis == 0) {
            network.schedule(task);
        } else {
            timers.add(task);
        }
    }

    private void work() {
        List<Runnable> batch = List.copyOf(actions);
        actions.clear();
        if (!dead) {
            batch.forEach(Runnable::run);
            core.flush();
        }
    }

    void connect(String other, int cost) {
        submit(() -> core.connectors().connect(other, new Endpoint(other, 1), cost));
    }

    void pass(long millis) {
        submit(() -> {
            nowMillis += millis;
            core.tick(nowMillis);
            timers.forEach(network::schedule);
            timers.clear();
        });
    }

    <T extends Client> T attach(String address, String user, T client) {
        Attach request = Attach.to(address, Attach.Wants.ANY, new Caller(user, "127.0.0.1", "sim", "a test"));
        submit(() -> core.resolver().attach(request, client));
        return client;
    }

    SimSender sender(String address) {
        return attach(address, "ann", new SimSender());
    }

    /** It accepts whatever comes. */
    SimConsumer consumer(String address) {
        return attach(address, "bob", new SimConsumer(1_000, true));
    }

    /** It settles nothing by itself. */
    SimConsumer holder(String address, int credit) {
        return attach(address, "bob", new SimConsumer(credit, false));
    }

    @Override
    public void dial(Endpoint endpoint, Terminal terminal) {
        network.dial(this, endpoint.host(), terminal);
    }

    @Override
    public Endpoint routerEndpoint() {
        return new Endpoint(name, 1);
    }

    @Override
    public AmqpSockets.Port listen(Endpoint endpoint, Supplier<Terminal> terminals) {
        throw new AssertionError("the core opens no port");
    }

    @Override
    public AmqpSockets amqp() {
        throw new AssertionError("the core opens no socket");
    }
}
