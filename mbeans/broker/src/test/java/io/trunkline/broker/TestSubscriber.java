package io.trunkline.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keeps what it gets, and settles only as it is told. */
public final class TestSubscriber implements Subscriber {
    public volatile LinkError error;
    public volatile boolean stalled;
    volatile boolean throwing;
    final List<Long> drains = new CopyOnWriteArrayList<>();
    private final List<Delivery> deliveries = new ArrayList<>();
    private volatile Outlet outlet;
    private boolean accepting;
    private long limit;

    @Override
    public void attached(Outlet given) {
        outlet = given;
    }

    /** For one that is stalled. */
    void reportWritten(long bytes) {
        outlet.written(bytes);
    }

    @Override
    public synchronized void deliver(List<Delivery> batch) {
        if (throwing) {
            throw new IllegalStateException("a bug");
        }
        int first = deliveries.size();
        deliveries.addAll(batch);
        assertThat((long) deliveries.size()).isLessThanOrEqualTo(limit);
        if (!stalled) {
            outlet.written(batch.stream().mapToLong(it -> it.message().size()).sum());
        }
        if (accepting) {
            settle(first, batch.size(), Outcome.ACCEPTED);
        }
    }

    @Override
    public void drained(long drainedLimit) {
        drains.add(drainedLimit);
    }

    @Override
    public void closed(LinkError reason) {
        error = reason;
    }

    public TestSubscriber awaitAnswer() {
        TestBroker.eventually().until(() -> outlet != null || error != null);
        return this;
    }

    public synchronized TestSubscriber grant(int credit) {
        limit += credit;
        if (outlet != null) {
            outlet.flow(limit, false);
        }
        return this;
    }

    synchronized void drain(int credit) {
        limit = deliveries.size() + credit;
        outlet.flow(limit, true);
    }

    /** Accepts what it has, and all that comes. */
    public synchronized TestSubscriber accepting() {
        accepting = true;
        settle(0, deliveries.size(), Outcome.ACCEPTED);
        return this;
    }

    public void settle(int first, int count, Outcome outcome) {
        outlet.settle(
                List.of(new Settlement(first, count, outcome, outcome == Outcome.REJECTED ? "not my kind" : null)));
    }

    public void acceptIn(Transaction transaction, int first, int count) {
        outlet.settle(List.of(new Settlement(first, count, Outcome.ACCEPTED, null)), transaction);
    }

    public Optional<LinkError> unsubscribe() {
        outlet.detach(EndCause.CLIENT_REQUEST);
        return outlet.unsubscribe().join();
    }

    List<String> told() {
        return deliveries().stream().map(Messages::told).toList();
    }

    public void detach(boolean lost) {
        outlet.detach(lost ? EndCause.CLIENT_LOST : EndCause.CLIENT_REQUEST);
    }

    void lose(long firstUnsent) {
        outlet.detach(EndCause.CLIENT_LOST, firstUnsent);
    }

    public TestSubscriber await(int count) {
        TestBroker.eventually()
                .untilAsserted(() -> assertThat(deliveries().size()).isEqualTo(count));
        return this;
    }

    public synchronized List<Delivery> deliveries() {
        return List.copyOf(deliveries);
    }

    List<Long> ids() {
        return deliveries().stream().map(Delivery::eventId).toList();
    }

    public List<Object> bodies() {
        return deliveries().stream()
                .map(it -> MessageContent.of(it.message()).body())
                .toList();
    }

    public CompletableFuture<WriteOutcome> sync() {
        return outlet.syncSettlements();
    }

    void detach(EndCause cause) {
        outlet.detach(cause);
    }

    public List<Integer> counts() {
        return deliveries().stream().map(Delivery::deliveryCount).toList();
    }
}
