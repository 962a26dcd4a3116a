package io.trunkline.router.internal.neighbour;

import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import java.lang.System.Logger.Level;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps one connection to another router, and tries again at growing intervals. */
public final class NeighbourConnector implements NeighbourConnection.Initiator {
    /**
     * How a connector is doing.
     *
     * @param router the one that it is connected to, or empty
     */
    public record Status(String router, String lastError) {}

    private static final System.Logger LOG = System.getLogger(NeighbourConnector.class.getName());
    private static final long FIRST_WAIT_MILLIS = 100;
    private static final long LONGEST_WAIT_MILLIS = 3_200;

    final Endpoint endpoint;

    private final NeighbourConnections connections;
    private final LongSupplier clockMillis;
    private int cost;
    private @Nullable NeighbourConnection connection;
    private String lastError = "";
    private boolean quiet;
    private long waitMillis = FIRST_WAIT_MILLIS;
    private long dialAtMillis;
    private long connectedAtMillis;

    NeighbourConnector(NeighbourConnections connections, LongSupplier clockMillis, Endpoint endpoint, int cost) {
        this.connections = connections;
        this.clockMillis = clockMillis;
        this.endpoint = endpoint;
        this.cost = cost;
    }

    @Override
    public int cost() {
        return cost;
    }

    void setCost(int newCost) {
        if (cost != newCost) {
            cost = newCost;
            if (connection != null) {
                connection.changeCost(newCost);
            }
        }
    }

    void dialIfDue(RouterTransport network) {
        if (connection == null && clockMillis.getAsLong() >= dialAtMillis) {
            connection = connections.create(this);
            network.dial(endpoint, connections.terminalOf(connection));
        }
    }

    /** The other router is known to be there now. */
    void hurry() {
        dialAtMillis = 0;
    }

    @Override
    public void connected() {
        connectedAtMillis = clockMillis.getAsLong();
        quiet = false;
    }

    @Override
    public void failed(String reason, boolean wasUp) {
        connection = null;
        lastError = reason;
        if (wasUp && clockMillis.getAsLong() - connectedAtMillis > LONGEST_WAIT_MILLIS) {
            waitMillis = FIRST_WAIT_MILLIS;
        }
        if (!wasUp && !quiet) {
            LOG.log(Level.INFO, "Cannot connect to the router at " + endpoint + " yet: " + reason);
            quiet = true;
        }
        dialAtMillis = clockMillis.getAsLong() + waitMillis;
        waitMillis = Math.min(LONGEST_WAIT_MILLIS, 2 * waitMillis);
    }

    void hangUp(String reason) {
        if (connection != null) {
            quiet = true;
            connection.close(reason);
        }
    }

    boolean isIdle() {
        return connection == null;
    }

    Status status() {
        return new Status(connection != null && connection.isUp() ? connection.router() : "", lastError);
    }
}
