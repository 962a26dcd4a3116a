package io.trunkline.router;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;
import javax.management.openmbean.CompositeData;

/** The router's entities over JMX. Each result has the entity's attributes as its items, and never a password. */
public interface RouterOperations {
    @Description("Creates an address (pattern, treatment), a linkRoute (pattern, direction, connector or node), a"
            + " listener (role, host, port) or a connector (role, host, port, cost, user, password, tls, trust). Its"
            + " name is by default its pattern or HOST:PORT")
    CompositeData createEntity(
            @Description("address, linkRoute, listener or connector") String type,
            @Description("Each as name=value, such as pattern=prices/#") String[] attributes);

    @Description("Reads one entity")
    @ReadOnly
    CompositeData readEntity(
            @Description("address, linkRoute, listener, connector, connection, link, node or route") String type,
            @Description("Its name") String name);

    @Description("Changes the attributes that are given, and keeps the others")
    CompositeData updateEntity(
            @Description("address, linkRoute, listener or connector") String type,
            @Description("Its name") String name,
            @Description("Each as name=value, such as cost=5") String[] attributes);

    @Description("Deletes one entity")
    void deleteEntity(
            @Description("address, linkRoute, listener or connector") String type,
            @Description("Its name") String name);

    @Description("Reads all entities of a type. A route is an address in use, and a node is a reachable router. A link"
            + " to a store or to an outside broker has the kind direct, and no figures. Besides its name and settings, a"
            + " linkRoute shows containers. A listener shows boundPort, state, lastError and origin. A connector shows"
            + " state, lastError, router, links and droppedMessages, but never its password. A connection shows role,"
            + " direction, host, container, user, cost and unsettled. A link shows kind, direction, address,"
            + " connection, user, credit, waiting, unsettled and deliveries. A node shows nextHop, cost, neighbours,"
            + " validOrigins and addresses. A route shows class, address, treatment, senders, consumers, routers,"
            + " waiting and deliveries")
    @ReadOnly
    CompositeData[] queryEntities(
            @Description("address, linkRoute, listener, connector, connection, link, node or route") String type);

    @Description("Routes the addresses that match a pattern")
    CompositeData createAddress(
            @Description("Words split by / or a dot, with * for one word and # for any number") String pattern,
            @Description("multicast, closest or balanced") String treatment);

    @Description("Creates a connector to another router, or changes the cost of an existing one")
    CompositeData connect(
            @Description("The other router's host") String host,
            @Description("Its port for routers, which is 7830 plus its port offset") int port,
            @Description("From 1 to 65535; 0 keeps the cost, which is 1 at first") int cost);
}
