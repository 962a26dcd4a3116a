package io.trunkline.router.internal.jmx;

import io.trunkline.mux.jmx.Description;

/** A connector, as {@code trunkline:type=Connector,name=N}. */
@Description("Keeps a connection to another router, or to a broker for link routes. It retries after 0.1 s,"
        + " doubling up to 3.2 s for a router and 5 s for a broker. A broker must answer a login or an attach"
        + " within 10 s")
public interface ConnectorMXBean {
    @Description("router or broker")
    String getRole();

    @Description("The host that it connects to")
    String getHost();

    @Description("The port that it connects to")
    long getPort();

    @Description("The user name for logging in to a broker; empty for anonymous")
    String getUser();

    @Description("The cost of this connection in both directions, from 1 to 65535. Routers use the cheapest path. A"
            + " change applies at once")
    long getCost();

    void setCost(long cost);

    @Description("connected, connecting or stopped")
    String getState();

    @Description("Why the last attempt or connection ended; empty if none has. It stays after reconnecting")
    String getLastError();

    @Description("The name of the router or broker at the far end, while it is connected")
    String getRouter();

    @Description("The links that it carries to a broker. Each takes a session, so the broker's channel-max limits them")
    long getLinks();

    @Description("The messages that the broker did not take after their publisher had left")
    long getDroppedMessages();
}
