package io.trunkline.router.internal.jmx;

import io.trunkline.mux.jmx.Description;

/** A connector, as {@code trunkline:type=Connector,name=N}. */
@Description("Keeps a connection to another router, or to a broker for link routes")
public interface ConnectorMXBean {
    @Description("router or broker")
    String getRole();

    @Description("The host that it connects to")
    String getHost();

    @Description("The port that it connects to")
    long getPort();

    @Description("Whom it logs in to a broker as; empty for anonymous")
    String getUser();

    @Description("What a path between routers pays for this connection; a change applies at once")
    long getCost();

    void setCost(long cost);

    @Description("connected, connecting or stopped")
    String getState();

    @Description("Why the last attempt or connection ended; empty if none has")
    String getLastError();

    @Description("The name of the router or broker at the far end, while it is connected")
    String getRouter();

    @Description("The links that it carries to a broker")
    long getLinks();

    @Description("The messages that the broker did not take after their publisher had left")
    long getDroppedMessages();
}
