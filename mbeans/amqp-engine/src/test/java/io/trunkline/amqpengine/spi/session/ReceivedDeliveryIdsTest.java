package io.trunkline.amqpengine.spi.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ReceivedDeliveryIdsTest {
    private final ReceivedDeliveryIds ids = new ReceivedDeliveryIds();

    private List<String> settle(long first, long end) {
        List<String> ranges = new ArrayList<>();
        ids.settle(first, end, (from, to) -> ranges.add(from + ".." + to));
        return ranges;
    }

    @Test
    void aRangeSkipsDroppedDeliveriesAndCrossesTheWrap() {
        IntStream.of(-2, -1, 0, 2, 3, 7).forEach(ids::add);
        assertThat(settle(1, 6)).containsExactly("-1..0", "2..3", "7..7");
        assertThat(settle(0, 1)).containsExactly("-2..-2");
    }

    @Test
    void gapsAreForgottenOnceAllIsSettledAndBoundedUntilThen() {
        for (int i = 0; i < 5000; i++) {
            assertThat(ids.add(2 * i)).isTrue();
            assertThat(settle(i, i + 1L)).containsExactly(2 * i + ".." + 2 * i);
        }
        assertThat(IntStream.range(5000, 10_000).takeWhile(i -> ids.add(2 * i))).hasSize(1024);
    }
}
