package io.trunkline.router.sim;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Stands for a store with one link, and notes all that the link tells it. */
final class SimStore implements Destination, Publisher.Inlet, Subscriber.Outlet {
    final List<Receipt> receipts = new ArrayList<>();
    final List<Settlement> settlements = new ArrayList<>();
    final List<CompletableFuture<WriteOutcome>> syncs = new ArrayList<>();
    final List<Integer> settledAtSync = new ArrayList<>();
    Attach request;
    Client client;
    EndCause ended;
    long firstUnsent;
    int unsubscriptions;
    Optional<LinkError> whyItStays = Optional.empty();
    final List<Transaction> work = new ArrayList<>();

    private final Supplier<WriteOutcome> outcomes;

    SimStore(Supplier<WriteOutcome> outcomes) {
        this.outcomes = outcomes;
    }

    @Override
    public void attach(Attach asked, Client asking) {
        request = asked;
        client = asking;
        if (client instanceof Publisher publisher) {
            publisher.attached(this);
            publisher.update(List.of(), 20);
        } else {
            ((Subscriber) client).attached(this);
        }
    }

    @Override
    public void send(List<Message> messages) {
        int before = receipts.size();
        messages.forEach(message -> receipts.add(new Receipt(1, 100L + receipts.size(), outcomes.get())));
        ((Publisher) client).update(List.copyOf(receipts.subList(before, receipts.size())), messages.size());
    }

    @Override
    public boolean settlesInTransactions() {
        return true;
    }

    @Override
    public boolean sendsInTransactions() {
        return true;
    }

    @Override
    public void send(List<Message> messages, Transaction transaction) {
        work.add(transaction);
        send(messages);
    }

    @Override
    public CompletableFuture<Optional<LinkError>> unsubscribe() {
        unsubscriptions++;
        return CompletableFuture.completedFuture(whyItStays);
    }

    @Override
    public void skip(int messages) {}

    @Override
    public void detach(EndCause cause) {
        ended = cause;
    }

    @Override
    public void flow(long limit, boolean drain) {}

    @Override
    public void written(long bytes) {}

    @Override
    public void settle(List<Settlement> more) {
        settlements.addAll(more);
    }

    @Override
    public CompletableFuture<WriteOutcome> syncSettlements() {
        var sync = new CompletableFuture<WriteOutcome>();
        syncs.add(sync);
        settledAtSync.add(settlements.stream().mapToInt(Settlement::count).sum());
        return sync;
    }

    @Override
    public void detach(EndCause cause, long unsentFrom) {
        ended = cause;
        firstUnsent = unsentFrom;
    }
}
