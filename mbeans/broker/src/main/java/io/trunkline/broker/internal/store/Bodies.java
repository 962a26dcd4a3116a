package io.trunkline.broker.internal.store;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.Slot;
import io.trunkline.messaging.internal.link.Subscriber.Delivery;
import io.trunkline.messaging.internal.message.Message;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/** Events that leave a store together. Those whose bodies are on disk alone are read back off the lane. */
final class Bodies {
    private static final Message ABSENT = Message.parse(new byte[] {0, 0x53, 0x77, 0x40});

    private final List<Delivery> deliveries = new ArrayList<>();
    private long bytes;
    private boolean whole = true;

    /** Runs one of two steps on the store's lane, the second with the text of the failure. */
    @SuppressWarnings("FutureReturnValueIgnored")
    static <T> void whenDone(CompletableFuture<T> work, Executor store, Consumer<T> done, Consumer<String> failed) {
        work.whenComplete((result, failure) -> store.execute(() -> {
            if (failure == null) {
                done.accept(result);
            } else {
                Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
                failed.accept(String.valueOf(requireNonNull(cause).getMessage()));
            }
        }));
    }

    void add(Slot event, int deliveryCount, long nowMillis) {
        Message body = event.body();
        long ttlMillis = event.expiresAtMillis() == 0 ? 0 : Math.max(1, event.expiresAtMillis() - nowMillis);
        deliveries.add(new Delivery(
                event.id(), event.storedAtMillis(), ttlMillis, deliveryCount, body == null ? ABSENT : body));
        bytes += event.size();
        whole &= body != null;
    }

    List<Delivery> deliveries() {
        return deliveries;
    }

    int count() {
        return deliveries.size();
    }

    long bytes() {
        return bytes;
    }

    boolean isWhole() {
        return whole;
    }

    /** Calls {@code done} at once if nothing is absent. An event that was removed meanwhile is left out. */
    void load(Store store, Runnable done, Consumer<String> failed) {
        if (whole) {
            done.run();
            return;
        }
        long[] ids = deliveries.stream()
                .filter(it -> it.message().equals(ABSENT))
                .mapToLong(Delivery::eventId)
                .toArray();
        CompletableFuture<List<Optional<Message>>> messages = store.surroundings
                .journal()
                .read(store.state.format.eventSpace(), ids)
                .thenApply(bodies ->
                        bodies.stream().map(body -> body.map(Message::parse)).toList());
        whenDone(
                messages,
                store,
                read -> {
                    fill(read.iterator());
                    done.run();
                },
                failed);
    }

    private void fill(Iterator<Optional<Message>> read) {
        deliveries.replaceAll(it -> it.message().equals(ABSENT)
                ? new Delivery(
                        it.eventId(),
                        it.storedAtMillis(),
                        it.ttlMillis(),
                        it.deliveryCount(),
                        read.next().orElse(ABSENT))
                : it);
        deliveries.removeIf(it -> it.message().equals(ABSENT));
        bytes = deliveries.stream().mapToLong(it -> it.message().size()).sum();
        whole = true;
    }
}
