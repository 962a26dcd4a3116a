package io.trunkline.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.broker.spi.model.StoreSettings.Kind;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The fixture was written by the release whose stores have format version 1. */
class OldFormatTest {
    @RegisterExtension
    final TestBroker broker = new TestBroker();

    @Test
    void storesOfVersionOneOpenWholeAndGoOn() throws Exception {
        broker.restartFrom(Path.of(getClass().getResource("/stores-1").toURI()));
        assertThat(broker.catalog.get(Kind.QUEUE, "shop/orders").settings())
                .isEqualTo(TestBroker.settings(
                        Kind.QUEUE,
                        "shop/orders",
                        "type=persistent",
                        "capacity=100",
                        "full=reject",
                        "dead=dead",
                        "limit=3"));
        assertThat(broker.stored("news")).containsExactly("größe");
        broker.publish("shop/orders", Messages.urgent("third", 9));
        broker.crash();
        TestSubscriber consumer = broker.subscriber("shop/orders", 9).await(3);
        assertThat(consumer.ids()).containsExactly(3L, 1L, 2L);
        assertThat(consumer.bodies()).containsExactly("third", "first", "second");
        assertThat(consumer.told()).containsExactly("", "n=1", "n=2");
    }
}
