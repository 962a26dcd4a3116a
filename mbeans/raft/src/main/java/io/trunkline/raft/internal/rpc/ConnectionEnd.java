package io.trunkline.raft.internal.rpc;

import io.trunkline.base.spi.log.LogThrottle;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.List;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.jspecify.annotations.Nullable;

/**
 * This node's end of a connection to a replication port.
 *
 * @param dialled the name of the node that it has dialled, or null if it has accepted the connection
 */
record ConnectionEnd(@Nullable String dialled, LogThrottle throttle) {
    private static final System.Logger LOG = System.getLogger(ConnectionEnd.class.getName());

    /** Ratis dials several times a second. */
    private static final Duration QUIET = Duration.ofMinutes(1);

    private static final LogThrottle DIALLING = new LogThrottle(QUIET);

    static ConnectionEnd dialling(String node) {
        return new ConnectionEnd(node, DIALLING);
    }

    /** All the connections to one port share it. */
    static ConnectionEnd accepting() {
        return new ConnectionEnd(null, new LogThrottle(QUIET));
    }

    boolean isDialling() {
        return dialled != null;
    }

    void logRefusal(ChannelHandlerContext context, ProtocolException refusal) {
        var remote = (InetSocketAddress) context.channel().remoteAddress();
        String what = isDialling()
                ? "Cannot use the replication port of the node " + dialled + " at "
                : "Refused a replication connection from ";
        if (throttle.admits(List.of(what, remote.getHostString(), String.valueOf(refusal.getMessage())))) {
            LOG.log(
                    refusal instanceof VersionMismatchException ? Level.ERROR : Level.WARNING,
                    () -> what + remote + ": " + refusal.getMessage());
        }
    }
}
