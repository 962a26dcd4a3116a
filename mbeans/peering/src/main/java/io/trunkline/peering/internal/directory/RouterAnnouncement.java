package io.trunkline.peering.internal.directory;

import io.trunkline.messaging.spi.address.FailoverAddresses.Listener;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.peering.internal.directory.DirectoryProto.HostAndPort;
import java.net.ProtocolException;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * What a node says of its router.
 *
 * @param endpoint where it listens for routers, with port 0 if it only dials; nothing while it has no network
 * @param clients where it serves clustered stores
 * @param admitted whether it has found its name free, so that others may connect to it
 */
record RouterAnnouncement(
        String id,
        Optional<Endpoint> endpoint,
        Optional<Listener> clients,
        ProcessLifetime lifetime,
        boolean admitted) {
    private static final Pattern ID = Pattern.compile("[\\w.:%~-]{1,128}");
    private static final int LONGEST_HOST = 1024;
    private static final int MOST_PORT = 65_535;

    DirectoryProto.Router toProto() {
        var out = DirectoryProto.Router.newBuilder()
                .setId(id)
                .setAdmitted(admitted)
                .setProcessId(lifetime.id())
                .setStartedAtMillis(lifetime.startedAtMillis())
                .setAgeMillis(lifetime.ageMillis());
        endpoint.ifPresent(it -> out.setEndpoint(toProto(it.host(), it.port())));
        clients.ifPresent(it -> out.setClients(toProto(it.host(), it.port())).setClientsUseTls(it.tls()));
        return out.build();
    }

    private static HostAndPort toProto(String host, int port) {
        return HostAndPort.newBuilder().setHost(host).setPort(port).build();
    }

    static RouterAnnouncement fromProto(DirectoryProto.Router in) throws ProtocolException {
        if (!ID.matcher(in.getId()).matches()) {
            throw new ProtocolException("its announcement has no valid router id");
        }
        return new RouterAnnouncement(
                in.getId(),
                fromProto(in.hasEndpoint(), in.getEndpoint()),
                fromProto(in.hasClients(), in.getClients())
                        .map(it -> new Listener(it.host(), it.port(), in.getClientsUseTls())),
                new ProcessLifetime(in.getProcessId(), in.getStartedAtMillis(), in.getAgeMillis()),
                in.getAdmitted());
    }

    private static Optional<Endpoint> fromProto(boolean present, HostAndPort in) throws ProtocolException {
        if (!present) {
            return Optional.empty();
        }
        if (in.getHost().isEmpty()
                || in.getHost().length() > LONGEST_HOST
                || in.getPort() < 0
                || in.getPort() > MOST_PORT) {
            throw new ProtocolException("its announcement has an invalid host or port");
        }
        return Optional.of(new Endpoint(in.getHost(), in.getPort()));
    }
}
