package io.trunkline.mux.internal.protocol;

import io.trunkline.mux.internal.wire.StreamId;
import java.util.List;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Tells one service its views. */
final class ServiceViews {
    private final Endpoint endpoint;
    private List<StreamId> published = List.of();
    private boolean any;
    private @Nullable Merge untold;

    ServiceViews(Endpoint endpoint) {
        this.endpoint = endpoint;
    }

    void merged(Merge merge) {
        untold = merge;
    }

    /** Whether the next view should wait until the members have spoken, so that it comes whole. */
    boolean awaitsEveryone() {
        return !any || untold != null;
    }

    boolean contains(StreamId stream) {
        for (StreamId host : published) {
            if (host.incarnation() == stream.incarnation() && host.sender().equals(stream.sender())) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the service was told anything. */
    boolean publish(List<StreamId> hosts) {
        if (any && untold == null && hosts.equals(published)) {
            return false;
        }
        List<Address> members = members(hosts);
        List<Address> before = members(published);
        if (hosts.stream().anyMatch(host -> before.contains(host.sender()) && !published.contains(host))) {
            // A host restarted: calls that wait for its old incarnation must see it go.
            endpoint.viewChanged(
                    members(hosts.stream().filter(published::contains).toList()), List.of());
        }
        endpoint.viewChanged(members, untold == null ? List.of() : untold.among(members));
        published = hosts;
        any = true;
        untold = null;
        return true;
    }

    private static List<Address> members(List<StreamId> hosts) {
        return hosts.stream().map(StreamId::sender).toList();
    }
}
