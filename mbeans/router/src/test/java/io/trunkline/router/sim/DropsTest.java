package io.trunkline.router.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.router.internal.link.DropCounters;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;
import org.junit.jupiter.api.Test;

/** Whatever a router gives up is counted by its reason, and logged. */
class DropsTest {
    private final SimNetwork network = new SimNetwork(3).join("A-B");
    private final SimRouter a = network.router("A");
    private final SimRouter b = network.router("B");

    private static List<String> drops(SimRouter router) {
        return router.core.drops().byReason().stream()
                .filter(count -> !count.endsWith("=0"))
                .toList();
    }

    private SimSender senderWhoseConsumerHasLeft(String address) {
        SimConsumer consumer = a.consumer(address);
        SimSender sender = a.sender(address);
        network.run();
        consumer.outlet.detach(EndCause.CLIENT_REQUEST);
        network.run();
        return sender;
    }

    @Test
    void whatIsConsumedIsNoDrop() {
        List.of("multicast/x", "balanced/x").forEach(address -> {
            b.consumer(address);
            a.sender(address).sendNumbers(5, 10);
        });
        network.run();

        assertThat(a.core.drops().total() + b.core.drops().total()).isZero();
    }

    @Test
    void messagesWithoutAConsumer() {
        senderWhoseConsumerHasLeft("multicast/x").sendNumbers(2, 10);
        senderWhoseConsumerHasLeft("balanced/x").sendNumbers(3, 10);
        network.run();

        assertThat(drops(a)).containsExactly("no-consumer=5");
    }

    @Test
    void whatAConsumerDeclinesOrLeavesBehind() {
        SimConsumer consumer = b.holder("multicast/x", 3);
        a.sender("multicast/x").sendNumbers(5, 10);
        network.run();
        consumer.settle(0, 1, Outcome.RELEASED, null);
        consumer.outlet.detach(EndCause.CLIENT_LOST);
        network.run();

        assertThat(drops(b)).containsExactly("consumer-left=4", "consumer-declined=1");
    }

    @Test
    void whatHadCrossedALostConnection() {
        b.holder("balanced/x", 4);
        a.sender("balanced/x").sendNumbers(4, 10);
        network.run();
        network.kill("B");
        network.run();

        assertThat(drops(a)).containsExactly("connection-lost=4");
    }

    @Test
    void whatFindsNoMemory() {
        b.consumer("balanced/x");
        SimSender sender = a.sender("balanced/x");
        network.run();
        b.memory.charge(SimNetwork.MEMORY_BYTES);
        sender.sendNumbers(2, 10);
        network.run();

        assertThat(drops(b)).containsExactly("no-memory=2");
    }

    @Test
    void whatNeedsAStoreOrComesAfterItsLinkHasEnded() {
        a.consumer("balanced/x");
        SimSender sender = a.sender("balanced/x");
        network.run();
        sender.inlet.send(List.of(MessageContent.encode("", Map.of("trunkline_subjects", "ann"), false, 0)));
        sender.inlet.detach(EndCause.NODE);
        sender.sendNumbers(2, 10);
        network.run();

        assertThat(drops(a)).containsExactly("link-ended=2", "not-allowed=1");
    }

    @Test
    void theLogHasTheFirstAtOnceThenOneLineAMinuteAndTheRestAtTheEnd() {
        List<String> lines = new ArrayList<>();
        Logger logger = Logger.getLogger(DropCounters.class.getName());
        logger.setFilter(line -> !lines.add(line.getMessage()));
        try {
            SimSender sender = senderWhoseConsumerHasLeft("multicast/x");
            for (int i = 0; i < 8; i++) {
                sender.sendNumbers(1, 10);
                network.run().pass(10_000);
            }
            a.core.stop();
        } finally {
            logger.setFilter(null);
        }

        assertThat(lines)
                .allMatch(line -> line.contains("'multicast/x'"))
                .map(line -> line.replaceAll(".*no-consumer=(\\d+).*", "$1"))
                .containsExactly("1", "6", "1");
    }
}
