package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.internal.protocol.Delivery;
import io.trunkline.mux.internal.protocol.Endpoint;
import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.wire.Frame;
import java.util.function.Consumer;
import org.jgroups.Address;

/** How the parts of one connection reach the core and the other members. The core ignores a connection that has left. */
final class CoreLink {
    final String serviceId;
    final Address self;
    private final Group group;
    private final Endpoint endpoint;
    private final Figures figures;

    CoreLink(String serviceId, Address self, Group group, Endpoint endpoint, Figures figures) {
        this.serviceId = serviceId;
        this.self = self;
        this.group = group;
        this.endpoint = endpoint;
        this.figures = figures;
    }

    void request(Consumer<ServiceRequests> request) {
        requestLocked(request);
        group.flush();
    }

    /** Leaves the frames that follow from the request queued. */
    void requestLocked(Consumer<ServiceRequests> request) {
        group.runLocked(core -> core.service(serviceId, endpoint).ifPresent(request));
    }

    void consumed(Delivery delivery) {
        figures.addBacklog(delivery.batch(), -1);
        request(it -> it.consumed(delivery));
    }

    /** Sends a frame that the core has no part in. */
    void send(Address member, Frame frame) {
        group.send(member, frame);
    }
}
