package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Outlet;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayList;
import java.util.List;

/** Notes the ids of what it gets, and insists that it had the credit. */
final class SimConsumer implements Subscriber {
    final List<Object> got = new ArrayList<>();
    final List<Integer> deliveryCounts = new ArrayList<>();
    Outlet outlet;
    LinkError error;
    String publisher;

    private final boolean accepts;
    private long limit;

    SimConsumer(int credit, boolean accepts) {
        this.accepts = accepts;
        limit = credit;
    }

    void addCredit(int credit) {
        limit += credit;
        outlet.flow(limit, false);
    }

    void settle(long first, int count, Outcome outcome, String reason) {
        outlet.settle(List.of(new Settlement(first, count, outcome, reason)));
    }

    @Override
    public void attached(Outlet given) {
        outlet = given;
        addCredit(0);
    }

    @Override
    public void deliver(List<Delivery> deliveries) {
        int first = got.size();
        for (Delivery delivery : deliveries) {
            got.add(SimSender.idOf(delivery.message()));
            deliveryCounts.add(delivery.deliveryCount());
            publisher = delivery.message().stamp().user();
        }
        assertThat((long) got.size()).isLessThanOrEqualTo(limit);
        outlet.written(deliveries.stream().mapToLong(it -> it.message().size()).sum());
        if (accepts) {
            settle(first, deliveries.size(), Outcome.ACCEPTED, null);
            addCredit(deliveries.size());
        }
    }

    @Override
    public void drained(long drainedLimit) {}

    @Override
    public void closed(LinkError why) {
        error = why;
    }
}
