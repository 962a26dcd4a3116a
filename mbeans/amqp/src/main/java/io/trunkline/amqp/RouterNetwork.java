package io.trunkline.amqp;

import io.trunkline.amqp.internal.peer.PeerNetwork;
import io.trunkline.base.spi.jmx.Bounds;
import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.address.Routing.Registration;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import org.jspecify.annotations.Nullable;

/** Gives the router its sockets. They run on the node's lanes. */
public final class RouterNetwork extends DescribedMBean implements RouterNetworkMBean {
    private static final int ROUTER_PORT = 7830;

    private record Running(PeerNetwork network, Registration plug) {}

    private final Routing router;
    private volatile Endpoint endpoint;
    private volatile boolean insecure;
    private @Nullable Running running;

    /** Nothing runs before {@link #start()}. */
    @Inject
    public RouterNetwork(@Named(AddressSpace.NAME) Routing router) {
        super(RouterNetworkMBean.class);
        this.router = router;
        NodeSettings node = router.runtime().settings();
        endpoint = new Endpoint(node.host(), node.port(ROUTER_PORT));
    }

    @Override
    public synchronized void start() {
        if (running == null) {
            var network = new PeerNetwork(router.runtime(), new RouterAmqpSockets(router), endpoint, insecure);
            running = new Running(network, router.plug(network));
        }
    }

    @Override
    public synchronized void stop() {
        if (running != null) {
            running.plug().close();
            running.network().close();
            running = null;
        }
    }

    @Override
    public String getBindAddress() {
        return endpoint.host();
    }

    @Override
    public synchronized void setBindAddress(String address) {
        if (!address.strip().matches("[\\w.:%-]+")) {
            throw new IllegalArgumentException(
                    "BindAddress is '" + address + "', and must be a host's name or address");
        }
        endpoint = new Endpoint(address.strip(), endpoint.port());
    }

    @Override
    public int getPort() {
        return endpoint.port();
    }

    @Override
    public synchronized void setPort(int port) {
        endpoint = new Endpoint(endpoint.host(), Bounds.port(port));
    }

    @Override
    public boolean isInsecure() {
        return insecure;
    }

    @Override
    public void setInsecure(boolean insecure) {
        this.insecure = insecure;
    }
}
