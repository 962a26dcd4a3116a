package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.Hosting;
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
final class Senders {
    private record Lane(long receiverIncarnation, Outbound stream) {}

    final Outbound multicast;
    private final Local local;
    private final Roster roster;
    private final SenderEndpoint endpoint;
    private final Outbound.Absentees absentees;
    private final Map<Address, Lane> lanes = new HashMap<>();

    Senders(StreamId id, Local local, Roster roster, SenderEndpoint endpoint, Outbound.Absentees absentees) {
        this.absentees = absentees;
        this.local = local;
        this.roster = roster;
        this.endpoint = endpoint;
        multicast = new Outbound(id, null, local, roster, endpoint, absentees);
        local.view.forEach(member -> multicast.reserve(member, false));
    }

    /** Like JGroups, drops a unicast to a member that is not there. */
    void send(@Nullable Address destination, boolean outOfBand, int messages, ByteArray payload) {
        if (destination == null) {
            multicast.send(outOfBand, messages, payload);
            return;
        }
        Hosting hosting = roster.hosting(destination, multicast.id.service());
        if (hosting == null) {
            endpoint.destinationGone(destination);
        } else {
            lanes.computeIfAbsent(destination, unused -> open(new Host(destination, hosting))).stream()
                    .send(outOfBand, messages, payload);
        }
    }

    private Lane open(Host host) {
        var id = new StreamId(local.self, multicast.id.service(), multicast.id.incarnation(), local.nextSerial());
        var stream = new Outbound(id, host.member(), local, roster, endpoint, absentees);
        stream.follow(List.of(host));
        return new Lane(host.hosting().incarnation(), stream);
    }

    /** All newcomers get the same base, so the hosts on the other side of a merge deliver the same batches. */
    void viewChanged(Set<Address> stayed, boolean merged) {
        for (Address member : local.view) {
            if (!stayed.contains(member)) {
                multicast.reserve(member, merged);
            }
        }
        dropStaleLanes();
    }

    void follow(List<Host> hosts) {
        multicast.follow(hosts);
        dropStaleLanes();
    }

    private void dropStaleLanes() {
        lanes.entrySet().removeIf(it -> {
            Hosting hosting = roster.hosting(it.getKey(), multicast.id.service());
            boolean stale =
                    hosting == null || hosting.incarnation() != it.getValue().receiverIncarnation();
            if (stale) {
                it.getValue().stream().close();
                endpoint.destinationGone(it.getKey());
            }
            return stale;
        });
    }

    @Nullable
    Outbound find(Address receiver, StreamId id) {
        if (id.equals(multicast.id)) {
            return multicast;
        }
        Lane lane = lanes.get(receiver);
        return lane != null && lane.stream().id.equals(id) ? lane.stream() : null;
    }

    void forEach(Consumer<Outbound> action) {
        action.accept(multicast);
        lanes.values().forEach(lane -> action.accept(lane.stream()));
    }

    boolean all(Predicate<Outbound> test) {
        for (Lane lane : lanes.values()) {
            if (!test.test(lane.stream())) {
                return false;
            }
        }
        return test.test(multicast);
    }
}
