package io.trunkline.broker;

import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever happens to a channel that merges, each subscriber's copy is right at every event, and complete in the end. */
class KeysModelTest {
    private static final int KEYS = 12;
    private static final int STEPS = 400;
    private static final long TTL_MILLIS = 1_000;

    @RegisterExtension
    final TestBroker broker = new TestBroker();

    private final Map<String, Map<String, Object>> channel = new HashMap<>();

    private final Set<String> expiring = new HashSet<>();

    /** Each value that there has been, by the serial number that it holds. */
    private final Map<Object, Map<String, Object>> history = new HashMap<>();

    private final List<Copy> copies = new ArrayList<>();
    private Random random;
    private TestPublisher publisher;
    private int sent;
    private int rejected;
    private int deltasApplied;

    private final class Copy {
        final Map<String, Map<String, Object>> values = new HashMap<>();
        final String options =
                (random.nextInt(4) > 0 ? "&delta=true" : "") + (random.nextBoolean() ? "&conflate=true" : "");
        final boolean slow = random.nextBoolean();
        final Set<String> whole = new HashSet<>();
        Set<String> owed;
        TestSubscriber link;
        long position;
        int read;

        void attach() {
            settle();
            read = 0;
            whole.clear();
            owed = new HashSet<>(channel.keySet());
            if (position == 0) {
                values.clear();
            }
            link = broker.subscriber("prices?marker=true&after=" + position + options, slow ? 1 : 1_000_000)
                    .accepting();
        }

        void read() {
            List<Delivery> deliveries = link.deliveries();
            for (; read < deliveries.size(); read++) {
                apply(deliveries.get(read));
                position = deliveries.get(read).eventId();
            }
            assertThat(link.error).isNull();
        }

        void apply(Delivery delivery) {
            Map<String, Object> fields = MessageContent.of(delivery.message()).properties();
            String key = (String) fields.get("id");
            if (Conventions.RESET.equals(delivery.message())) {
                values.clear();
                whole.clear();
            } else if (Conventions.CAUGHT_UP.equals(delivery.message())) {
                assertThat(values.keySet()).containsAll(owed);
            } else if (fields.containsKey(Conventions.DELETE)) {
                values.remove(key);
                whole.remove(key);
            } else if (key != null) {
                assertThat(delivery.eventId()).isGreaterThan(position);
                if (fields.containsKey(Conventions.DELTA)) {
                    assertThat(whole)
                            .as("the keys that have come whole on this link")
                            .contains(key);
                    fields = merged(values.get(key), fields);
                    deltasApplied++;
                }
                whole.add(key);
                values.put(key, fields);
                assertThat(fields).isEqualTo(history.get(fields.get("serial")));
            }
        }
    }

    private static Map<String, Object> merged(Map<String, Object> value, Map<String, Object> delta) {
        Map<String, Object> merged = new HashMap<>(value);
        merged.putAll(delta);
        merged.remove(Conventions.DELTA);
        merged.remove(merged.remove(Conventions.REMOVE));
        return merged;
    }

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("keys.seeds", 12));
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyCopyEqualsTheChannel(long seed) throws IOException {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        broker.channel("prices", "keys=id", "merge=true", "type=persistent");
        publisher = broker.publisher("prices");
        for (int step = 0; step < STEPS; step++) {
            step();
        }
        var last = new Copy();
        last.attach();
        copies.add(last);
        publish("k0", false);
        for (int i = 0; i < 3; i++) {
            publish("k0", true);
        }
        settle();
        for (Copy copy : copies) {
            copy.link.grant(1_000_000);
            eventually().untilAsserted(() -> {
                copy.read();
                assertThat(copy.values).isEqualTo(channel);
            });
        }
        assertThat(broker.store("prices").peek(100)).hasSize(channel.size()).allSatisfy(event -> {
            Object serial = channel.get(event.properties().get("id")).get("serial");
            assertThat(event.properties()).containsEntry("serial", serial.toString());
        });
        assertThat(seed != 0 || deltasApplied > 0).isTrue();
    }

    private void step() throws IOException {
        String key = "k" + random.nextInt(KEYS);
        Copy copy = copies.isEmpty() ? null : copies.get(random.nextInt(copies.size()));
        int choice = random.nextInt(100);
        if (choice < 65) {
            publish(key, choice >= 15);
        } else if (choice < 70) {
            send(Messages.deletion("id", key));
            gone(key);
        } else if (choice < 72 && channel.containsKey(key)) {
            settle();
            long eventId = broker.store("prices").value(key).id();
            gone(key);
            broker.store("prices").purge(eventId, eventId);
        } else if (choice < 74) {
            settle();
            List.copyOf(expiring).forEach(this::gone);
            broker.pass(TTL_MILLIS);
        } else if (choice < 75) {
            restart();
        } else if (copy == null || (choice < 78 && copies.size() < 6)) {
            copies.add(new Copy());
            copies.get(copies.size() - 1).attach();
        } else if (choice < 81) {
            copy.read();
            copy.link.detach(true);
            copy.attach();
        } else if (choice < 84) {
            // Enough to push history and cached values out of memory.
            for (int i = 0; i < 12; i++) {
                publish("k" + random.nextInt(KEYS), true, "bulk", "x".repeat(100_000));
            }
        } else {
            copy.link.grant(random.nextInt(6));
            copy.read();
        }
    }

    private void publish(String key, boolean asDelta, Object... more) {
        Map<String, Object> fields = Messages.fields(more);
        fields.putAll(Map.of("id", key, "serial", history.size(), "f" + random.nextInt(5), random.nextInt()));
        if (asDelta) {
            fields.put(Conventions.DELTA, true);
            if (random.nextInt(4) == 0) {
                fields.put(Conventions.REMOVE, "f" + random.nextInt(5));
            }
        }
        boolean expires = random.nextInt(10) == 0;
        send(MessageContent.encode(null, fields, true, expires ? TTL_MILLIS : 0));
        if (asDelta && !channel.containsKey(key)) {
            rejected++;
            return;
        }
        channel.put(key, asDelta ? merged(channel.get(key), fields) : fields);
        history.put(history.size(), channel.get(key));
        expiring.remove(key);
        if (expires) {
            expiring.add(key);
        }
    }

    private void send(Message message) {
        publisher.send(message);
        sent++;
    }

    private void gone(String key) {
        channel.remove(key);
        expiring.remove(key);
        copies.forEach(copy -> copy.owed.remove(key));
    }

    private void settle() {
        assertThat(publisher.awaitOutcomes(sent).rejections()).hasSize(rejected);
    }

    private void restart() throws IOException {
        settle();
        copies.forEach(Copy::read);
        if (random.nextBoolean()) {
            broker.crash();
        } else {
            broker.restart();
        }
        publisher = broker.publisher("prices");
        sent = 0;
        rejected = 0;
        copies.forEach(Copy::attach);
    }
}
