package io.trunkline.cluster.internal.leader;

import static java.util.Objects.requireNonNull;

import io.trunkline.cluster.internal.failover.HeartbeatMonitor;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.journal.spi.Changes;
import io.trunkline.peering.spi.frame.FramePieces;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.peering.spi.incoming.ServedLinks;
import java.lang.System.Logger.Level;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** The leader's end of one gateway's connection. Its state belongs to that gateway's lane, which the hello tells. */
final class GatewaySession implements PeerConnection {
    private static final System.Logger LOG = System.getLogger(GatewaySession.class.getName());
    private static final int PATIENCE_MILLIS = 5_000;

    private final LeaderStores stores;
    private final PeerConnection toGateway;
    private final HeartbeatMonitor heartbeat;
    private final FramePieces.Joiner joiner;
    private final AnswerMemory answers;
    private volatile Executor lane;
    private volatile boolean ended;
    private final AtomicBoolean disconnected = new AtomicBoolean();

    /** From the gateway's hello on. */
    private @Nullable ServedLinks links;

    GatewaySession(LeaderStores stores, PeerConnection toGateway) {
        this.stores = stores;
        this.toGateway = toGateway;
        lane = stores.lane;
        joiner = new FramePieces.Joiner(stores.memory, false);
        answers = new AnswerMemory(stores.memory);
        // A beat passes the gateway's lane, so that the gateway notices if that one is stuck.
        heartbeat = new HeartbeatMonitor(
                stores.lane, () -> execute(() -> tell(new GatewayFrame.Beat())), PATIENCE_MILLIS, this::close);
    }

    void tell(GatewayFrame frame) {
        if (!ended && !stores.isOver()) {
            toGateway.send(frame);
        }
    }

    @Override
    public void send(PeerFrame frame) {
        heartbeat.hear();
        PeerFrame whole = joiner.take(frame);
        if (whole instanceof GatewayFrame.Hello hello) {
            lane = stores.laneOf(hello.gateway());
        }
        if (whole != null) {
            execute(() -> {
                if (stores.isOver()) {
                    end();
                } else if (!ended) {
                    take(whole);
                }
            });
        }
    }

    @Override
    public void close() {
        disconnect();
        execute(this::end);
    }

    /** It needs no lane, so the gateway can turn to the next leader although its lane here is stuck. */
    private void disconnect() {
        if (!disconnected.getAndSet(true)) {
            heartbeat.stop();
            toGateway.close();
        }
    }

    private void execute(Runnable step) {
        // A step that the hello has overtaken follows it to the other lane.
        Executor chosen = lane;
        try {
            chosen.execute(() -> {
                if (chosen.equals(lane)) {
                    run(step);
                } else {
                    execute(step);
                }
            });
        } catch (RejectedExecutionException e) {
            toGateway.close();
        }
    }

    private void run(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException e) {
            LOG.log(Level.ERROR, "the leader drops a gateway's connection after a failure", e);
            end();
        }
    }

    private void take(PeerFrame frame) {
        if (frame instanceof LinkFrame ofLinks) {
            requireNonNull(links).take(ofLinks);
        } else if (frame instanceof GatewayFrame.Call call) {
            ServedLinks served = requireNonNull(links);
            stores.adminCalls.dispatch(call, answer -> tell(answers.hold(answer, served.obstacleTo(answer.events()))));
        } else if (frame instanceof GatewayFrame.Received received) {
            answers.received(received.call());
        } else if (frame instanceof GatewayFrame.Hello hello) {
            links = stores.serve(toGateway, this::execute);
            greet(hello.gateway());
        }
    }

    /** A leader that is deposed, and does not know it yet, must not tell a gateway what became of its work. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void greet(long gateway) {
        stores.journal
                .commit(new Changes())
                .thenRun(() -> execute(() -> {
                    if (!ended) {
                        stores.welcome(gateway, this);
                    }
                }));
    }

    /** On the lane. */
    void end() {
        if (ended) {
            return;
        }
        ended = true;
        disconnect();
        stores.leave(this);
        Optional.ofNullable(links).ifPresent(ServedLinks::close);
        answers.close();
    }
}
