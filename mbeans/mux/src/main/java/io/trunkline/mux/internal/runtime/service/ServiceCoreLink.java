package io.trunkline.mux.internal.runtime.service;

import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.runtime.stack.SharedChannel;
import io.trunkline.mux.internal.wire.MuxFrame;
import java.util.function.Consumer;
import org.jgroups.Address;

/** How the parts of one connection reach the core and the other members. The core ignores a connection that has left. */
public final class ServiceCoreLink {
    public final String serviceId;
    public final Address self;
    private final SharedChannel group;
    private final ServiceEndpoint endpoint;
    private final ServiceCounters counters;

    public ServiceCoreLink(
            String serviceId, Address self, SharedChannel group, ServiceEndpoint endpoint, ServiceCounters counters) {
        this.serviceId = serviceId;
        this.self = self;
        this.group = group;
        this.endpoint = endpoint;
        this.counters = counters;
    }

    public void request(Consumer<ServiceRequests> request) {
        requestLocked(request);
        group.flush();
    }

    /** Leaves the frames that follow from the request queued. */
    public void requestLocked(Consumer<ServiceRequests> request) {
        group.runLocked(core -> core.service(serviceId, endpoint).ifPresent(request));
    }

    public void consumed(BatchDelivery delivery) {
        counters.addBacklog(delivery.batch(), -1);
        request(it -> it.consumed(delivery));
    }

    /** Sends a frame that the core has no part in. */
    public void send(Address member, MuxFrame frame) {
        group.send(member, frame);
    }
}
