package io.trunkline.router.internal.neighbour;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.network.RouterTransport.Wire;
import io.trunkline.router.internal.batch.CoreActions;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns what a connection's socket says into actions, and stops reading while the core is behind. Links' frames bypass the core. */
final class NeighbourTerminal implements Terminal {
    private static final long UNREAD_BYTES = 1 << 20;

    /** So that empty frames count too. */
    private static final int FRAME_OVERHEAD_BYTES = 32;

    private final NeighbourConnection connection;
    private final CoreActions actions;
    private final LongSupplier serials;
    private @Nullable Wire wire;
    private long unreadBytes;

    NeighbourTerminal(NeighbourConnection connection, CoreActions actions, LongSupplier serials) {
        this.connection = connection;
        this.actions = actions;
        this.serials = serials;
    }

    @Override
    public synchronized void opened(Wire opened) {
        wire = opened;
        connection.linkStream().open(opened);
        actions.submit(CoreActions.Group.CONNECTIONS, () -> connection.opened(opened, serials.getAsLong()));
    }

    @Override
    public void received(List<byte[]> frames) {
        Map<Boolean, List<byte[]>> ofLinks = frames.stream().collect(Collectors.partitioningBy(LinkStream::owns));
        // The core's frames first, since a new link may need what they say.
        passToCore(requireNonNull(ofLinks.get(false)));
        requireNonNull(ofLinks.get(true)).forEach(connection.linkStream()::received);
    }

    private void passToCore(List<byte[]> frames) {
        if (frames.isEmpty()) {
            return;
        }
        long bytes = frames.stream()
                .mapToLong(frame -> (long) frame.length + FRAME_OVERHEAD_BYTES)
                .sum();
        count(bytes);
        actions.submit(CoreActions.Group.ROUTER_CONTROL, () -> {
            count(-bytes);
            connection.received(frames);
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
    public void closed(String reason) {
        actions.submit(CoreActions.Group.CONNECTIONS, () -> connection.lost(reason));
    }
}
