package io.trunkline.peering.spi.frame;

import io.trunkline.messaging.spi.link.Publisher;

/**
 * Where routers are to carry a link.
 *
 * @param viaRoute whether the router was chosen for a link route that it advertises, and not by its name
 * @param routedAddress whether the destination is a routed address, and not a store or an outside broker
 * @param waitsForConsumers as {@link Publisher#waitsForConsumers()}
 */
public record RouterTarget(
        String router, int hops, boolean viaRoute, boolean routedAddress, boolean waitsForConsumers) {
    public RouterTarget oneHopOn() {
        return new RouterTarget(router, hops + 1, viaRoute, routedAddress, waitsForConsumers);
    }
}
