package io.trunkline.mux.internal.protocol.membership;

import io.trunkline.mux.internal.protocol.context.MemberContext;
import io.trunkline.mux.internal.wire.NumberedView;
import io.trunkline.mux.internal.wire.StreamId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jgroups.Address;
import org.jgroups.MergeView;
import org.jgroups.View;
import org.jspecify.annotations.Nullable;

/** Tells one service its views, each when the hosts have agreed on its id. */
public final class ServiceViews {
    public final ViewNumbering numbering;
    private final ViewEndpoint endpoint;
    private List<StreamId> published = List.of();
    private boolean any;
    private boolean due = true;
    private @Nullable ViewMerge untold;

    public ServiceViews(StreamId own, MemberContext local, ViewEndpoint endpoint) {
        this.endpoint = endpoint;
        numbering = new ViewNumbering(own, local, Math.max(local.closedViewNumber, endpoint.lastViewNumber()));
    }

    public void merged(ViewMerge merge) {
        untold = merge;
        due = true;
    }

    /** Whether the next view should wait until the members have spoken, so that it comes whole. */
    public boolean awaitsEveryone() {
        return !any || untold != null;
    }

    /** Whether the service has been told of the hosts that were last given to {@link #publish}. */
    public boolean isCurrent() {
        return !due;
    }

    public boolean contains(StreamId stream) {
        for (StreamId host : published) {
            if (host.incarnation() == stream.incarnation() && host.sender().equals(stream.sender())) {
                return true;
            }
        }
        return false;
    }

    /** Returns whether the service was told anything. With {@code atOnce}, a view that is due waits for no agreement. */
    public boolean publish(List<ServiceHost> derived, boolean atOnce) {
        List<StreamId> hosts = derived.stream().map(ServiceHost::stream).toList();
        due = awaitsEveryone() || !hosts.equals(published);
        List<Address> members = members(hosts);
        List<Address> before = members(published);
        // A host restarted: calls that wait for its old incarnation must see it go.
        boolean restarted = hosts.stream().anyMatch(host -> before.contains(host.sender()) && !contains(host));
        List<StreamId> stayed = hosts.stream().filter(this::contains).toList();
        List<List<Address>> sides = untold == null ? List.of() : untold.among(members);
        List<Long> interim = new ArrayList<>();
        if (restarted) {
            interim.add(ViewNumbering.digest(stayed));
        }
        if (!sides.isEmpty()) {
            interim.add(digest(sides));
        }
        NumberedView next = numbering.agree(hosts, due, interim, atOnce);
        if (next == null) {
            return false;
        }
        Map<Address, Address> generated = generatedAddresses(derived);
        if (restarted) {
            endpoint.viewChanged(
                    new View(next.id().getCreator(), next.numberOf(interim.get(0)), members(stayed)), generated);
        }
        endpoint.viewChanged(view(next, members, sides), generated);
        published = hosts;
        any = true;
        due = false;
        untold = null;
        return true;
    }

    private static View view(NumberedView numbered, List<Address> members, List<List<Address>> sides) {
        if (sides.isEmpty()) {
            return new View(numbered.id(), members);
        }
        long number = numbered.numberOf(digest(sides));
        return new MergeView(
                numbered.id(),
                members,
                sides.stream().map(side -> new View(side.get(0), number, side)).toList());
    }

    private static long digest(List<List<Address>> sides) {
        long digest = 0;
        for (List<Address> side : sides) {
            for (Address member : side) {
                digest = MemberContext.mix(digest, member, side.size());
            }
        }
        return digest;
    }

    private static Map<Address, Address> generatedAddresses(List<ServiceHost> hosts) {
        Map<Address, Address> generated = new HashMap<>();
        for (ServiceHost host : hosts) {
            if (host.hosting().address() != null) {
                generated.put(host.member(), host.hosting().address());
            }
        }
        return generated;
    }

    private static List<Address> members(List<StreamId> hosts) {
        return hosts.stream().map(StreamId::sender).toList();
    }
}
