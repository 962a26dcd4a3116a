package io.trunkline.amqp.internal.tls;

import io.trunkline.base.spi.log.LogThrottle;
import java.lang.System.Logger.Level;
import java.time.Duration;

/** Logs refused connections: once a minute for a host, and for a bounded number of hosts. */
public final class Refusals {
    private static final System.Logger LOG = System.getLogger(Refusals.class.getName());
    private static final int MOST_HOSTS = 50;

    private final String port;
    private final LogThrottle throttle = new LogThrottle(Duration.ofMinutes(1), MOST_HOSTS);

    public Refusals(String port) {
        this.port = port;
    }

    public void report(String host, String reason) {
        if (throttle.admits(host + reason)) {
            LOG.log(Level.WARNING, () -> "Refused " + port + " connection from " + host + ": " + reason);
        }
    }
}
