package io.trunkline.broker;

import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded operations on real stores, checked after each against lists that follow the rules in the plainest way. */
class ModelTest {
    private static final int STEPS = 60;

    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private record Event(long id, String body, long storedAt, long ttl, boolean durable) {}

    private final List<Event> stored = new ArrayList<>();
    private final List<String> dead = new ArrayList<>();
    private final Set<Long> consumed = new HashSet<>();
    private Random random;
    private boolean queue;
    private long capacity;
    private long ttl;
    private int serial;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    void aStoreAndItsDeadEventStoreMatchTheModel(long seed) throws IOException {
        random = new Random(seed * 7919);
        queue = seed % 2 == 0;
        broker.queue("dead", "type=persistent");
        if (queue) {
            broker.queue("store", "full=drop-oldest", "dead=dead");
        } else {
            broker.channel("store", "dead=dead");
        }
        for (int step = 0; step < STEPS; step++) {
            step();
            eventually().untilAsserted(() -> {
                assertThat(broker.store("store").getDepth()).isEqualTo(stored.size());
                assertThat(broker.store("dead").getDepth()).isEqualTo(dead.size());
            });
            assertThat(bodies("store"))
                    .as("step %d", step)
                    .isEqualTo(stored.stream().map(Event::body).toList());
        }
        assertThat(bodies("dead").stream().sorted())
                .isEqualTo(dead.stream().sorted().toList());
    }

    private List<String> bodies(String name) {
        List<String> bodies = new ArrayList<>();
        StoreMXBean store = broker.store(name);
        for (var page = store.peek(1_000);
                !page.isEmpty();
                page = store.peek(page.get(page.size() - 1).id(), 1_000)) {
            page.forEach(event -> bodies.add(event.body()));
        }
        return bodies;
    }

    private void step() throws IOException {
        switch (random.nextInt(12)) {
            case 0, 1, 2, 3 -> publish(1 + random.nextInt(random.nextInt(5) == 0 ? 700 : 20));
            case 4, 5 -> consume(random.nextInt(Math.min(stored.size(), 200) + 1));
            case 6 -> purge();
            case 7 -> {
                capacity = random.nextBoolean() ? 0 : 1 + random.nextInt(1_500);
                broker.store("store").setCapacity(capacity);
                evict();
            }
            case 8 -> {
                ttl = random.nextBoolean() ? 0 : 1 + random.nextInt(20_000);
                broker.store("store").setTtlMillis(ttl);
                pass(0);
            }
            case 9 -> {
                pass(0);
                broker.crash();
                stored.removeIf(event -> !event.durable());
            }
            default -> pass(random.nextInt(2_000));
        }
    }

    private void publish(int count) {
        List<Event> events = Stream.generate(() -> new Event(
                        0,
                        "e" + ++serial,
                        broker.clock.get(),
                        random.nextBoolean() ? 0 : 1 + random.nextInt(5_000),
                        random.nextInt(4) > 0))
                .limit(count)
                .toList();
        Iterator<Long> ids = broker.publisher("store")
                .send(events.stream()
                        .map(it -> TestPublisher.message(it.body(), it.durable(), it.ttl()))
                        .toArray())
                .awaitOutcomes(count)
                .ids()
                .iterator();
        events.forEach(it -> stored.add(new Event(ids.next(), it.body(), it.storedAt(), it.ttl(), it.durable())));
        evict();
    }

    private void evict() {
        while (capacity > 0 && stored.size() > capacity) {
            lose(stored.get(0));
        }
    }

    private void lose(Event event) {
        stored.remove(event);
        if (!consumed.contains(event.id())) {
            dead.add(event.body());
        }
    }

    private void pass(long millis) {
        broker.pass(millis);
        for (Event event : List.copyOf(stored)) {
            long age = broker.clock.get() - event.storedAt();
            if ((ttl > 0 && age >= ttl) || (event.ttl() > 0 && age >= event.ttl())) {
                lose(event);
            }
        }
    }

    private void purge() {
        long first =
                stored.isEmpty() ? 1 : stored.get(random.nextInt(stored.size())).id();
        long last = first + random.nextInt(300);
        broker.store("store").purge(first, last);
        stored.removeIf(event -> event.id() >= first && event.id() <= last);
    }

    private void consume(int count) {
        List<Event> expected = List.copyOf(stored.subList(0, count));
        TestSubscriber subscriber =
                broker.subscriber(queue ? "store" : "store?after=0", count).await(count);
        assertThat(subscriber.ids()).isEqualTo(expected.stream().map(Event::id).toList());
        for (int i = 0; i < count; i++) {
            int fate = queue ? random.nextInt(4) : -1;
            if (fate == -1) {
                consumed.add(expected.get(i).id());
            } else if (fate == 0) {
                subscriber.settle(i, 1, Outcome.REJECTED);
                lose(expected.get(i));
            } else if (fate > 1) {
                subscriber.settle(i, 1, Outcome.ACCEPTED);
                stored.remove(expected.get(i));
            }
        }
        subscriber.detach(false);
    }
}
