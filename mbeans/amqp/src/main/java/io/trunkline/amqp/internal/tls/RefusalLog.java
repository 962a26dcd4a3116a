package io.trunkline.amqp.internal.tls;

import io.trunkline.base.spi.log.LogThrottle;
import java.lang.System.Logger.Level;
import java.time.Duration;

/** Logs refused connections: once a minute for a host, and for a bounded number of hosts. */
public final class RefusalLog {
    private static final System.Logger LOG = System.getLogger(RefusalLog.class.getName());
    private static final int MOST_HOSTS = 50;

    private final String port;
    private final LogThrottle throttle = new LogThrottle(Duration.ofMinutes(1), MOST_HOSTS);

    public RefusalLog(String port) {
        this.port = port;
    }

    public void report(String host, String reason) {
        if (throttle.admits(host + reason)) {
            LOG.log(Level.WARNING, () -> "Refused " + port + " connection from " + host + ": " + reason);
        }
    }
}
