package io.trunkline.cluster.internal.failover;

import io.trunkline.broker.spi.cluster.LeaderStatus;
import io.trunkline.broker.spi.runtime.StoreClock;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.peering.spi.frame.PeerConnection;
import java.lang.System.Logger.Level;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A gateway's lane, and its present connection to the leader. Any thread may ask about the leader; the rest belongs to the lane. */
public final class Uplink implements LeaderStatus {
    private static final System.Logger LOG = System.getLogger(Uplink.class.getName());

    private final ScheduledExecutorService lane;
    private final StoreClock clock;

    private volatile boolean wanted;
    private volatile Supplier<String> obstacle =
            () -> "the replication service is not running; deploy replication-service.xml";
    private volatile String leader = "";
    private volatile boolean ready;
    private volatile long cutAtMillis;

    private @Nullable PeerConnection toLeader;
    private boolean closed;

    public Uplink(ScheduledExecutorService lane, StoreClock clock) {
        this.lane = lane;
        this.clock = clock;
        cutAtMillis = nowMillis();
    }

    public long nowMillis() {
        return clock.monotonicMillis();
    }

    public void want() {
        wanted = true;
    }

    public boolean isWanted() {
        return wanted;
    }

    public void explainBy(Supplier<String> reason) {
        obstacle = reason;
    }

    @Override
    public String problem() {
        return ready || !wanted ? "" : obstacle.get();
    }

    /** For a client whose request has waited for a leader in vain. */
    public String unavailable() {
        return "clustered stores cannot be reached, because " + problem();
    }

    @Override
    public String leader() {
        return leader;
    }

    /** How long it has been without a leader, or 0. */
    public long cutOffMillis() {
        return ready ? 0 : nowMillis() - cutAtMillis;
    }

    public void connected(PeerConnection connection) {
        toLeader = connection;
    }

    public void welcomedBy(String name) {
        leader = name;
    }

    /** The handshake is over, and links may open. */
    public void becomeReady() {
        ready = true;
    }

    public boolean isReady() {
        return ready;
    }

    public void lost() {
        if (ready) {
            cutAtMillis = nowMillis();
        }
        toLeader = null;
        ready = false;
        leader = "";
    }

    public void close() {
        closed = true;
    }

    public boolean isClosed() {
        return closed;
    }

    /** Without a connection, the frame is lost. */
    public void tell(GatewayFrame frame) {
        if (toLeader != null) {
            toLeader.send(frame);
        }
    }

    /** Any thread may call. */
    public void execute(Runnable step) {
        try {
            lane.execute(step);
        } catch (RejectedExecutionException e) {
            LOG.log(Level.DEBUG, "the gateway has no lane any more, as the node is shutting down");
        }
    }
}
