package io.trunkline.broker;

import static io.trunkline.broker.TestPublisher.message;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RestartTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @ParameterizedTest
    @CsvSource({
        "transient,'',false",
        "simple,'',false",
        "reliable,'',true",
        "persistent,durable plain,true",
        "mixed,durable,true"
    })
    void eachTypeKeepsWhatItPromises(String type, String kept, boolean idsGoOn) throws IOException {
        broker.channel("news", "type=" + type);
        broker.publish("news", message("durable", true, 0), message("plain", false, 0));
        broker.crash();
        assertThat(String.join(" ", broker.stored("news"))).isEqualTo(kept);
        long next = broker.publisher("news").send("next").awaitOutcomes(1).ids().get(0);
        assertThat(idsGoOn ? next > 2 : next == 1).as("id %d", next).isTrue();
        broker.restart();
        assertThat(broker.publisher("news").send("last").awaitOutcomes(1).ids())
                .containsExactly(idsGoOn ? next + 1 : 1);
    }

    @Test
    void definitionsLiveChangesAndDeliveryCountsSurvive() throws IOException {
        broker.queue("dead");
        broker.queue("a/b", "type=persistent", "ttl=1h", "full=reject", "dead=dead", "limit=2")
                .setCapacity(7);
        broker.publish("a/b", "tried");
        broker.subscriber("a/b", 1).await(1).settle(0, 1, Outcome.FAILED);
        broker.publish("by first use", "kept");
        StoreSettings before = broker.catalog.get(Kind.QUEUE, "a/b").settings();
        broker.restart();
        assertThat(broker.catalog.get(Kind.QUEUE, "a/b").settings())
                .isEqualTo(before)
                .returns(7L, StoreSettings::capacity);
        assertThat(broker.stored("by first use")).containsExactly("kept");
        TestSubscriber consumer = broker.subscriber("a/b", 1).await(1);
        assertThat(consumer.deliveries().get(0).deliveryCount()).isEqualTo(1);
        consumer.settle(0, 1, Outcome.FAILED);
        TestBroker.eventually().until(() -> broker.stored("dead").equals(List.of("tried")));
    }

    @Test
    void aDeletedStoreClosesItsLinksAndStaysGone() throws IOException {
        broker.publish("work", "gone");
        TestSubscriber consumer = broker.subscriber("work", 0);
        broker.catalog.delete(Kind.QUEUE, "work");
        assertThat(consumer.error.condition()).isEqualTo("amqp:resource-deleted");
        broker.crash();
        assertThat(broker.catalog.all()).isEmpty();
        broker.queue("work");
        broker.restart();
        assertThat(broker.stored("work")).isEmpty();
    }

    @Test
    void aRedefinitionWinsUnlessTheStoredEventsCannotFollow() {
        broker.publish("work", "kept");
        broker.catalog.define(TestBroker.settings(Kind.QUEUE, "work", "type=persistent", "capacity=9"));
        assertThat(broker.store("work").getCapacity()).isEqualTo(9);
        assertThatThrownBy(() -> broker.catalog.define(TestBroker.settings(Kind.QUEUE, "work", "type=simple")))
                .hasMessageContainingAll("queue 'work' is persistent", "cannot follow it to simple");
        assertThatThrownBy(() -> broker.catalog.define(TestBroker.settings(Kind.CHANNEL, "work")))
                .hasMessageContaining("cannot become a channel");
        assertThat(broker.stored("work")).containsExactly("kept");
    }
}
