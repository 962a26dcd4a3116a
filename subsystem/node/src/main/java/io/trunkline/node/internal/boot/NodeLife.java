package io.trunkline.node.internal.boot;

import static java.util.Objects.requireNonNull;

import io.trunkline.base.spi.jmx.EmittingMBean;
import io.trunkline.management.spi.health.NodeHealth;
import io.trunkline.node.spi.NodeMXBean;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Where a node is in its life. Its MBean announces each step. */
public final class NodeLife {
    private final AtomicReference<NodeHealth> health = new AtomicReference<>(NodeHealth.STARTING);
    private volatile @Nullable EmittingMBean bean;
    private final String name;

    public NodeLife(String name) {
        this.name = name;
    }

    public void register(MBeanServer server, NodeMXBean node) throws JMException {
        var emitting = new EmittingMBean(
                node,
                NodeMXBean.class,
                Runnable::run,
                "The node is up, or has begun to stop; the user data is its name",
                Stream.of(NodeHealth.UP, NodeHealth.STOPPING).map(step -> "trunkline.node." + word(step)));
        server.registerMBean(emitting, new ObjectName(NodeMXBean.OBJECT_NAME));
        bean = emitting;
    }

    public NodeHealth get() {
        return requireNonNull(health.get());
    }

    /** Returns false if the node has begun to stop. */
    public boolean becomeUp() {
        boolean up = health.compareAndSet(NodeHealth.STARTING, NodeHealth.UP);
        if (up) {
            announce(NodeHealth.UP);
        }
        return up;
    }

    /** Returns whether the node was up. */
    public boolean beginStopping() {
        NodeHealth before = health.getAndSet(NodeHealth.STOPPING);
        if (before != NodeHealth.STOPPING) {
            announce(NodeHealth.STOPPING);
        }
        return before == NodeHealth.UP;
    }

    private void announce(NodeHealth step) {
        EmittingMBean registered = bean;
        if (registered != null) {
            registered.emit("trunkline.node." + word(step), "node " + name + " is " + word(step), name);
        }
    }

    private static String word(NodeHealth step) {
        return step.name().toLowerCase(Locale.ROOT);
    }
}
