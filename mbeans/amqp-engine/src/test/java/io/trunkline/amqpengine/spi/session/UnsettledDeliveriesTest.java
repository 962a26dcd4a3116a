package io.trunkline.amqpengine.spi.session;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class UnsettledDeliveriesTest {
    private final List<String> heard = new ArrayList<>();
    private final UnsettledDeliveries<String, String> unsettled =
            new UnsettledDeliveries<>((link, first, count, state, mark) ->
                    heard.add(link + " " + first + "+" + count + " " + state + " " + mark));

    private void add(String link, long firstId, long firstNumber, int count) {
        LongStream.range(0, count).forEach(i -> unsettled.add(firstId + i, link, firstNumber + i));
    }

    @Test
    void aRangeOfIdsReachesEachLinkOnceByItsOwnNumbers() {
        add("a", 0, 0, 3);
        add("b", 3, 10, 3);

        assertThat(unsettled.settle(1, 5, "accepted")).isEqualTo(4);
        assertThat(unsettled.settle(0, 9, "released")).isEqualTo(2);

        assertThat(heard)
                .containsExactly(
                        "a 1+2 accepted null", "b 10+2 accepted null", "a 0+1 released null", "b 12+1 released null");
        assertThat(unsettled.count()).isZero();
    }

    @Test
    void aMarkCoversOnlyItsRange() {
        add("a", 0, 0, 5);

        assertThat(unsettled.mark(1, 3, "marked")).isEqualTo(2);
        unsettled.settle(0, 5, "settled");

        assertThat(heard).containsExactly("a 0+1 settled null", "a 1+2 settled marked", "a 3+2 settled null");
    }

    @Test
    void aDeliveryAfterARemovedRunIsKept() {
        add("a", 0, 0, 2);
        unsettled.removeIf(run -> true, run -> heard.add("removed " + run.first() + " to " + run.end()));
        add("a", 2, 2, 1);

        unsettled.settle(0, 3, "accepted");

        assertThat(heard).containsExactly("removed 0 to 2", "a 2+1 accepted null");
    }
}
