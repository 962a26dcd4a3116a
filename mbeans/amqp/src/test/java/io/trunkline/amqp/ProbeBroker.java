package io.trunkline.amqp;

import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.router.Router;
import io.trunkline.security.spi.Caller;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;

/** Stands in for the broker beside {@link Probe}s, and records what the listener asks of it. */
final class ProbeBroker implements BrokerServices {
    /** A transaction that notes each step. */
    static final class Log implements Transaction {
        final List<String> steps = new CopyOnWriteArrayList<>();
        volatile CompletableFuture<WriteOutcome> result = CompletableFuture.completedFuture(WriteOutcome.ACCEPTED);

        @Override
        public CompletableFuture<WriteOutcome> commit() {
            steps.add("commit");
            return result;
        }

        @Override
        public CompletableFuture<Void> rollBack(EndCause cause) {
            steps.add(
                    switch (cause) {
                        case CLIENT_REQUEST -> "rollback";
                        case CLIENT_LOST -> "lost";
                        case NODE -> "aborted";
                    });
            return CompletableFuture.completedFuture(null);
        }
    }

    final List<Log> transactions = new CopyOnWriteArrayList<>();
    final Map<String, Attach.Wants> temporaries = new ConcurrentHashMap<>();
    final Map<Attach.SubscriptionName, Attach> subscriptions = new ConcurrentHashMap<>();
    private final Router router;

    ProbeBroker(Router router) {
        this.router = router;
    }

    List<String> steps(int transaction) {
        return transactions.get(transaction).steps;
    }

    /** Leaves the outcome of its commit to the test. */
    CompletableFuture<WriteOutcome> delayCommit(int transaction) {
        var result = new CompletableFuture<WriteOutcome>();
        transactions.get(transaction).result = result;
        return result;
    }

    @Override
    public Transaction begin() {
        var log = new Log();
        transactions.add(log);
        return log;
    }

    @Override
    public CompletableFuture<Temporary> createTemporary(Attach.Wants wants, Caller owner) {
        String address = router.freshAddress();
        router.bind(address, new Probe());
        temporaries.put(address, wants);
        return CompletableFuture.completedFuture(new Temporary() {
            @Override
            public String address() {
                return address;
            }

            @Override
            public void delete() {
                router.unbind(address);
                temporaries.remove(address);
            }
        });
    }

    @Override
    public Optional<Attach> findSubscription(Attach.SubscriptionName name, Caller caller) {
        return Optional.ofNullable(subscriptions.get(name));
    }
}
