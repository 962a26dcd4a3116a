package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Keeps one connection to another router, and tries again at growing intervals. */
final class Dialer {
    private static final System.Logger LOG = System.getLogger(Dialer.class.getName());
    private static final long FIRST_WAIT_MILLIS = 100;
    private static final long LONGEST_WAIT_MILLIS = 3_200;

    final Endpoint endpoint;

    private final Core core;
    private int cost;
    private @Nullable Peer peer;
    private String lastError = "";
    private boolean quiet;
    private long waitMillis = FIRST_WAIT_MILLIS;
    private long dialAtMillis;
    private long connectedAtMillis;

    Dialer(Core core, Endpoint endpoint, int cost) {
        this.core = core;
        this.endpoint = endpoint;
        this.cost = cost;
    }

    int cost() {
        return cost;
    }

    void setCost(int newCost) {
        if (cost != newCost) {
            cost = newCost;
            if (peer != null) {
                peer.changeCost(newCost);
            }
        }
    }

    void dialIfDue(RouterTransport network) {
        if (peer == null && core.nowMillis() >= dialAtMillis) {
            peer = new Peer(core, this);
            network.dial(endpoint, peer.terminal());
        }
    }

    /** The other router is known to be there now. */
    void hurry() {
        dialAtMillis = 0;
    }

    void connected() {
        connectedAtMillis = core.nowMillis();
        quiet = false;
    }

    void failed(String reason, boolean wasUp) {
        peer = null;
        lastError = reason;
        if (wasUp && core.nowMillis() - connectedAtMillis > LONGEST_WAIT_MILLIS) {
            waitMillis = FIRST_WAIT_MILLIS;
        }
        if (!wasUp && !quiet) {
            LOG.log(Level.INFO, "Cannot connect to the router at " + endpoint + " yet: " + reason);
            quiet = true;
        }
        dialAtMillis = core.nowMillis() + waitMillis;
        waitMillis = Math.min(LONGEST_WAIT_MILLIS, 2 * waitMillis);
    }

    void hangUp(String reason) {
        if (peer != null) {
            quiet = true;
            peer.close(reason);
        }
    }

    boolean isIdle() {
        return peer == null;
    }

    Dialers.Status status() {
        return new Dialers.Status(peer != null && peer.isUp() ? peer.router() : "", lastError);
    }
}
