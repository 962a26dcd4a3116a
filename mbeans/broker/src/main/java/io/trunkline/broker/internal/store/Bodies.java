package io.trunkline.broker.internal.store;

import static java.util.Objects.requireNonNull;

import io.trunkline.broker.internal.state.IdSet;
import io.trunkline.broker.internal.state.Slot;
import io.trunkline.broker.internal.state.StoreFormat;
import io.trunkline.broker.internal.state.StoredBody;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Events that leave a store together. Those whose bodies are on disk alone are read back off the lane. */
final class Bodies {
    private static final Message ABSENT = Message.parse(new byte[] {0, 0x53, 0x77, 0x40});

    private final List<Delivery> deliveries;
    private long bytes;
    private long lastGoneId;
    private long lowestId = Long.MAX_VALUE;
    private boolean whole = true;
    private @Nullable IdSet paged;
    /** Whether they wait for a commit. */
    boolean fenced;

    Bodies() {
        this(0);
    }

    Bodies(int expectedCount) {
        deliveries = new ArrayList<>(expectedCount);
    }

    /** Runs one of two steps on the store's lane, the second with the text of the failure. */
    @SuppressWarnings("FutureReturnValueIgnored")
    static <T> void whenDone(CompletableFuture<T> work, Executor store, Consumer<T> done, Consumer<String> failed) {
        work.whenComplete((result, failure) -> store.execute(() -> {
            if (failure == null) {
                done.accept(result);
            } else {
                failed.accept(textOf(failure));
            }
        }));
    }

    static String textOf(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return String.valueOf(requireNonNull(cause).getMessage());
    }

    void addNotice(long position, Message notice) {
        deliveries.add(new Delivery(position, 0, 0, 0, notice));
        bytes += notice.size();
    }

    void add(Slot event, int deliveryCount, long nowMillis) {
        add(event, event.body(), deliveryCount, nowMillis);
    }

    /** Without a body, the event's own is read back. */
    void add(Slot event, @Nullable Message body, int deliveryCount, long nowMillis) {
        long ttlMillis = event.expiresAtMillis() == 0 ? 0 : Math.max(1, event.expiresAtMillis() - nowMillis);
        deliveries.add(new Delivery(
                event.id(), event.storedAtMillis(), ttlMillis, deliveryCount, body == null ? ABSENT : body));
        bytes += body == null ? event.size() : body.size();
        whole &= body != null;
        if (body == null && event.isPaged()) {
            paged = paged == null ? new IdSet() : paged;
            paged.add(event.id());
        }
        lowestId = Math.min(lowestId, event.id());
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

    long lowestId() {
        return lowestId;
    }

    /** The last event that was left out, or 0. */
    long lastGoneId() {
        return lastGoneId;
    }

    boolean isWhole() {
        return whole;
    }

    /** Calls {@code done} at once if nothing is absent. An event that was removed meanwhile, or is damaged, is left out. */
    void load(Store store, Runnable done, Consumer<String> failed) {
        if (whole) {
            done.run();
            return;
        }
        StoreFormat format = store.state.format;
        CompletableFuture<Map<Long, Loaded>> loaded = read(store, format.eventSpace(), absentIds(false))
                .thenCombine(read(store, format.pageSpace(), absentIds(true)), (stored, paged) -> {
                    stored.putAll(paged);
                    return stored;
                });
        whenDone(
                loaded,
                store,
                read -> {
                    read.forEach((eventId, body) -> {
                        if (body.damage() != null) {
                            store.retention.setAside(eventId, body.damage());
                        }
                    });
                    fill(read);
                    done.run();
                },
                failed);
    }

    private record Loaded(Message message, @Nullable String damage) {}

    private long[] absentIds(boolean ofPaged) {
        return deliveries.stream()
                .filter(it -> it.message().equals(ABSENT))
                .mapToLong(Delivery::eventId)
                .filter(eventId -> ofPaged == (paged != null && paged.contains(eventId)))
                .toArray();
    }

    private static CompletableFuture<Map<Long, Loaded>> read(Store store, long space, long[] ids) {
        return StoredBody.read(store.surroundings.journal(), space, ids).thenApply(bodies -> {
            Map<Long, Loaded> byId = new HashMap<>(2 * ids.length);
            for (int i = 0; i < ids.length; i++) {
                StoredBody body = bodies.get(i);
                byId.put(
                        ids[i], new Loaded(body.bytes() == null ? ABSENT : Message.parse(body.bytes()), body.damage()));
            }
            return byId;
        });
    }

    private void fill(Map<Long, Loaded> read) {
        deliveries.replaceAll(it -> it.message().equals(ABSENT)
                ? new Delivery(
                        it.eventId(),
                        it.storedAtMillis(),
                        it.ttlMillis(),
                        it.deliveryCount(),
                        requireNonNull(read.get(it.eventId())).message())
                : it);
        lastGoneId = deliveries.stream()
                .filter(it -> it.message().equals(ABSENT))
                .mapToLong(Delivery::eventId)
                .max()
                .orElse(0);
        deliveries.removeIf(it -> it.message().equals(ABSENT));
        bytes = deliveries.stream().mapToLong(it -> it.message().size()).sum();
        whole = true;
    }
}
