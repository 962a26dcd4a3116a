package io.trunkline.amqp;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;

/** A destination that does only what a test tells it, and records what the listener asks of it. */
final class Probe implements Destination, Publisher.Inlet, Subscriber.Outlet {
    final List<Attach> attaches = new CopyOnWriteArrayList<>();
    final List<Message> messages = Collections.synchronizedList(new ArrayList<>());
    final List<Settlement> settlements = new CopyOnWriteArrayList<>();

    final List<EndCause> detaches = new CopyOnWriteArrayList<>();
    final List<EndCause> inletDetaches = new CopyOnWriteArrayList<>();

    /** One for each request to sync, which the test completes. */
    final List<CompletableFuture<WriteOutcome>> syncs = new CopyOnWriteArrayList<>();

    /** So many of the next calls to send, settle or detach run out of memory. */
    final AtomicInteger shortages = new AtomicInteger();

    final AtomicInteger skipped = new AtomicInteger();
    final AtomicLong writtenBytes = new AtomicLong();

    final CompletableFuture<Optional<LinkError>> unsubscribed = new CompletableFuture<>();
    final AtomicInteger unsubscribes = new AtomicInteger();

    /** The kind of store that it is not. */
    volatile Attach.Wants refuses;

    volatile boolean transacts = true;
    volatile boolean charges;
    volatile int credit = 100_000;
    volatile boolean accepts = true;
    volatile WriteOutcome outcome = WriteOutcome.ACCEPTED;
    volatile boolean answersAttaches = true;
    volatile Publisher publisher;
    volatile Subscriber subscriber;
    volatile long limit;
    volatile long firstUnsent = -1;
    volatile boolean drain;

    @Override
    public void attach(Attach request, Client client) {
        if (request.wants() == refuses) {
            client.closed(LinkError.notFound("the other kind"));
            return;
        }
        if (client instanceof Publisher sending) {
            publisher = sending;
            sending.attached(this);
            sending.update(List.of(), credit);
        } else {
            subscriber = (Subscriber) client;
            if (answersAttaches) {
                subscriber.attached(this);
            }
        }
        attaches.add(request);
    }

    void accept(int count) {
        answer(count, WriteOutcome.ACCEPTED);
    }

    void answer(int count, WriteOutcome outcome) {
        publisher.update(List.of(new Publisher.Receipt(count, 1, outcome)), 0);
    }

    void deliver(int count, byte[] message) {
        var delivery = new Subscriber.Delivery(1, 0, 0, 0, Message.parse(message));
        subscriber.deliver(Collections.nCopies(count, delivery));
    }

    /** One for each settled delivery, in the order of their numbers. */
    List<Outcome> outcomes() {
        return settlements.stream()
                .sorted((a, b) -> Long.compare(a.first(), b.first()))
                .flatMap(range -> Collections.nCopies(range.count(), range.outcome()).stream())
                .toList();
    }

    @Override
    public void send(List<Message> sent) {
        allocate();
        messages.addAll(sent);
        if (accepts) {
            answer(sent.size(), outcome);
        }
    }

    @Override
    public void skip(int count) {
        skipped.addAndGet(count);
    }

    @Override
    public void detach(EndCause cause) {
        allocate();
        inletDetaches.add(cause);
    }

    @Override
    public boolean chargesMemory() {
        return charges;
    }

    @Override
    public boolean sendsInTransactions() {
        return transacts;
    }

    @Override
    public void send(List<Message> sent, Transaction transaction) {
        ((ProbeBroker.Log) transaction).steps.addAll(Collections.nCopies(sent.size(), "send"));
        if (accepts) {
            answer(sent.size(), outcome);
        }
    }

    @Override
    public boolean settlesInTransactions() {
        return transacts;
    }

    @Override
    public void settle(List<Settlement> more, Transaction transaction) {
        for (Settlement range : more) {
            LongStream.range(range.first(), range.first() + range.count())
                    .forEach(number -> ((ProbeBroker.Log) transaction).steps.add(range.outcome() + " " + number));
        }
    }

    @Override
    public CompletableFuture<Optional<LinkError>> unsubscribe() {
        unsubscribes.incrementAndGet();
        return unsubscribed;
    }

    @Override
    public void flow(long newLimit, boolean newDrain) {
        limit = newLimit;
        drain = newDrain;
    }

    @Override
    public void written(long bytes) {
        writtenBytes.addAndGet(bytes);
    }

    @Override
    public void settle(List<Settlement> more) {
        allocate();
        settlements.addAll(more);
    }

    @Override
    public CompletableFuture<WriteOutcome> syncSettlements() {
        var sync = new CompletableFuture<WriteOutcome>();
        syncs.add(sync);
        return sync;
    }

    private void allocate() {
        if (shortages.getAndUpdate(left -> Math.max(0, left - 1)) > 0) {
            throw new OutOfMemoryError("a test's shortage");
        }
    }

    @Override
    public void detach(EndCause cause, long number) {
        allocate();
        firstUnsent = number;
        detaches.add(cause);
    }
}
