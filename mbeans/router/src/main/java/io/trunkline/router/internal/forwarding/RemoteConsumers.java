package io.trunkline.router.internal.forwarding;

import io.trunkline.router.internal.link.DropCounters;
import io.trunkline.router.internal.topology.Advert;

/** The consumers that another router advertises for an address. */
final class RemoteConsumers implements AnycastCandidate, RoutedMessage.Target {
    final String router;
    Advert advert = Advert.NONE;

    private final MessageForwarder forwarder;
    private final Runnable onRoom;
    private final Turn turn = new Turn();
    private int unsettled;

    RemoteConsumers(String router, MessageForwarder forwarder, Runnable onRoom) {
        this.router = router;
        this.forwarder = forwarder;
        this.onRoom = onRoom;
    }

    @Override
    public Turn turn() {
        return turn;
    }

    @Override
    public int consumers() {
        return advert.count();
    }

    @Override
    public int load() {
        return unsettled / advert.count();
    }

    @Override
    public boolean hasRoom() {
        return unsettled < advert.measure();
    }

    @Override
    public void take(RoutedMessage routed) {
        unsettled++;
        routed.target = this;
        if (!forwarder.anycast(routed, router)) {
            routed.drop(DropCounters.Reason.NO_ROUTE);
        }
    }

    @Override
    public void forget() {
        unsettled--;
        onRoom.run();
    }
}
