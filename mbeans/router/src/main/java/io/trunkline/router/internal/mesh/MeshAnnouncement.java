package io.trunkline.router.internal.mesh;

import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordEncoder;
import io.trunkline.router.internal.wire.RouterProtocolException;
import java.util.Comparator;
import java.util.Optional;

/**
 * What a router says of itself to its cluster.
 *
 * @param endpoint where it listens for routers; port 0 if it does not
 * @param clients where it serves clustered stores
 * @param admitted whether it has found its name free, so that others may connect to it
 */
public record MeshAnnouncement(
        String router, Endpoint endpoint, Optional<Listener> clients, Lifetime lifetime, boolean admitted) {
    private static final int VERSION = 3;
    private static final int MOST_PORT = 65_535;

    /**
     * A node's process, as it was at one moment.
     *
     * @param id random
     * @param startedAtMillis by its own wall clock
     * @param ageMillis by its monotonic clock
     */
    public record Lifetime(long id, long startedAtMillis, long ageMillis) {
        /** Ages closer than this cannot be compared, since an announcement takes time to arrive. */
        private static final long MARGIN_MILLIS = 1_000;

        static final Comparator<Lifetime> BY_START =
                Comparator.comparingLong(Lifetime::startedAtMillis).thenComparingLong(Lifetime::id);

        /** Of two processes that each ask this about the other, never both get a yes. */
        boolean isYoungerThan(Lifetime heard) {
            return Math.abs(heard.ageMillis - ageMillis) > MARGIN_MILLIS
                    ? heard.ageMillis > ageMillis
                    : BY_START.compare(heard, this) < 0;
        }
    }

    public byte[] encode() {
        var out = new RecordEncoder()
                .number(VERSION)
                .text(router)
                .text(endpoint.host())
                .number(endpoint.port())
                .flag(clients.isPresent());
        clients.ifPresent(it -> out.text(it.host()).number(it.port()).flag(it.tls()));
        out.bits(lifetime.id()).number(lifetime.startedAtMillis()).number(lifetime.ageMillis());
        return out.flag(admitted).take().get(0);
    }

    /** Later versions may add fields at the end. Nothing if it is malformed, or of an older version. */
    public static Optional<MeshAnnouncement> decode(byte[] bytes) {
        try {
            var in = new RecordDecoder(bytes);
            if (in.number() < VERSION) {
                return Optional.empty();
            }
            return Optional.of(new MeshAnnouncement(
                    in.routerId(),
                    new Endpoint(in.name(), in.upTo(MOST_PORT, "a port")),
                    in.flag()
                            ? Optional.of(new Listener(in.name(), in.upTo(MOST_PORT, "a port"), in.flag()))
                            : Optional.empty(),
                    new Lifetime(in.bits(), in.number(), in.number()),
                    in.flag()));
        } catch (RouterProtocolException e) {
            return Optional.empty();
        }
    }
}
