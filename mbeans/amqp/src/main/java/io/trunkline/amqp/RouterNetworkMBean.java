package io.trunkline.amqp;

import io.trunkline.mux.jmx.Description;

/** The router's sockets, as {@code trunkline:type=RouterNetwork}. */
@Description("The port that other routers connect to, and the sockets of the router's listeners and connectors")
public interface RouterNetworkMBean {
    @Description("Opens the port, and the router's listeners and connectors")
    void start();

    @Description("Closes the port, and the router's listeners and connectors")
    void stop();

    @Description(
            "The address to listen on, which the cluster's other routers are told; a change applies at the next start")
    String getBindAddress();

    void setBindAddress(String address);

    @Description("The port, or 0 for a free one; by default 7830 plus the port offset. A change applies at the next"
            + " start")
    int getPort();

    void setPort(int port);

    @Description("Whether, without TLS, routers may connect on an address that is neither loopback nor the node's")
    boolean isInsecure();

    void setInsecure(boolean insecure);
}
