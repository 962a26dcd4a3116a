package io.trunkline.security.spi;

/**
 * Who is at the far end of a link.
 *
 * @param host an IP address as text; empty inside the node
 * @param container AMQP's container id, which is JMS's client id; empty inside the node
 * @param description says to an operator who this is
 * @param connectionId a random number that tells a client's connections apart in the whole cluster; 0 if there is none
 * @param soleConnection whether the client has asked to be the only connection with its container id
 */
public record Caller(
        String user, String host, String container, String description, long connectionId, boolean soleConnection) {
    /** A client that has not logged in. */
    public static final String ANONYMOUS = "anonymous";

    /** The operator, with the management password. No access list binds it. */
    public static final String ADMIN = "admin";

    /** The node itself and the applications deployed in it. Nobody can log in as it, and no access list binds it. */
    public static final String NODE = "node";

    /** One that has no connection of its own to this node. */
    public Caller(String user, String host, String container, String description) {
        this(user, host, container, description, 0, false);
    }

    public static Caller inProcess(String description) {
        return new Caller(NODE, "", "", description);
    }
}
