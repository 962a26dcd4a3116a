package io.trunkline.router.internal.core;

import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.network.RouterTransport.Wire;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns what a connection's socket says into actions, and stops reading while the core is behind. */
final class PeerTerminal implements Terminal {
    private static final long UNREAD_BYTES = 1 << 20;

    /** So that empty frames count too. */
    private static final int FRAME_OVERHEAD_BYTES = 32;

    private final Peer peer;
    private final Actions actions;
    private @Nullable Wire wire;
    private long unreadBytes;

    PeerTerminal(Peer peer) {
        this.peer = peer;
        actions = peer.core.actions;
    }

    @Override
    public synchronized void opened(Wire opened) {
        wire = opened;
        actions.submit(Actions.Group.CONNECTIONS, () -> peer.opened(opened));
    }

    @Override
    public void received(List<byte[]> frames) {
        long bytes = frames.stream()
                .mapToLong(frame -> (long) frame.length + FRAME_OVERHEAD_BYTES)
                .sum();
        count(bytes);
        actions.submit(Actions.Group.ROUTER_CONTROL, () -> {
            count(-bytes);
            peer.received(frames);
        });
    }

    private synchronized void count(long bytes) {
        boolean wasPaused = unreadBytes > UNREAD_BYTES;
        unreadBytes += bytes;
        if (wire != null && wasPaused != (unreadBytes > UNREAD_BYTES)) {
            wire.pause(!wasPaused);
        }
    }

    @Override
    public void sent(long bytes) {
        actions.submit(Actions.Group.CONNECTIONS, () -> peer.outbox.sent(bytes));
    }

    @Override
    public void closed(String reason) {
        actions.submit(Actions.Group.CONNECTIONS, () -> peer.lost(reason));
    }
}
