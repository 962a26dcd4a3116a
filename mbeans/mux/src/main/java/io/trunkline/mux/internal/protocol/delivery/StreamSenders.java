package io.trunkline.mux.internal.protocol.delivery;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.protocol.membership.HostDirectory;
import io.trunkline.mux.internal.protocol.membership.ServiceHost;
import io.trunkline.mux.internal.wire.ServiceHosting;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jgroups.Address;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** One service's outgoing streams: its multicasts, and its unicasts to each host. */
public final class StreamSenders {
    private record Lane(long receiverIncarnation, OutboundStream stream) {}

    public final OutboundStream multicast;
    private final MemberContext local;
    private final HostDirectory directory;
    private final SenderEndpoint endpoint;
    private final OutboundStream.Absentees absentees;
    private final Map<Address, Lane> lanes = new HashMap<>();

    public StreamSenders(
            StreamId id,
            MemberContext local,
            HostDirectory directory,
            SenderEndpoint endpoint,
            OutboundStream.Absentees absentees) {
        this.absentees = absentees;
        this.local = local;
        this.directory = directory;
        this.endpoint = endpoint;
        multicast = new OutboundStream(id, null, local, directory, endpoint, absentees);
        local.view.forEach(member -> multicast.reserve(member, false));
    }

    /** Like JGroups, drops a unicast to a member that is not there. */
    public void send(@Nullable Address destination, boolean outOfBand, int messages, ByteArray payload) {
        if (destination == null) {
            multicast.send(outOfBand, messages, payload);
            return;
        }
        ServiceHosting hosting = directory.hosting(destination, multicast.id.service());
        if (hosting == null) {
            endpoint.destinationGone(destination);
        } else {
            lanes.computeIfAbsent(destination, unused -> open(new ServiceHost(destination, hosting))).stream()
                    .send(outOfBand, messages, payload);
        }
    }

    private Lane open(ServiceHost host) {
        var id = new StreamId(local.self, multicast.id.service(), multicast.id.incarnation(), local.nextSerial());
        var stream = new OutboundStream(id, host.member(), local, directory, endpoint, absentees);
        stream.follow(List.of(host));
        return new Lane(host.hosting().incarnation(), stream);
    }

    /** All newcomers get the same base, so the hosts on the other side of a merge deliver the same batches. */
    public void viewChanged(Set<Address> stayed, boolean merged) {
        for (Address member : local.view) {
            if (!stayed.contains(member)) {
                multicast.reserve(member, merged);
            }
        }
        dropStaleLanes();
    }

    public void follow(List<ServiceHost> hosts) {
        multicast.follow(hosts);
        dropStaleLanes();
    }

    private void dropStaleLanes() {
        lanes.entrySet().removeIf(it -> {
            ServiceHosting hosting = directory.hosting(it.getKey(), multicast.id.service());
            boolean stale =
                    hosting == null || hosting.incarnation() != it.getValue().receiverIncarnation();
            if (stale) {
                it.getValue().stream().close();
                endpoint.destinationGone(it.getKey());
            }
            return stale;
        });
    }

    public @Nullable OutboundStream find(Address receiver, StreamId id) {
        if (id.equals(multicast.id)) {
            return multicast;
        }
        Lane lane = lanes.get(receiver);
        return lane != null && lane.stream().id.equals(id) ? lane.stream() : null;
    }

    public void forEach(Consumer<OutboundStream> action) {
        action.accept(multicast);
        lanes.values().forEach(lane -> action.accept(lane.stream()));
    }

    public boolean all(Predicate<OutboundStream> test) {
        for (Lane lane : lanes.values()) {
            if (!test.test(lane.stream())) {
                return false;
            }
        }
        return test.test(multicast);
    }
}
