package io.trunkline.messaging.spi.link;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gathers a link's settlements, and joins neighbours that have the same outcome. */
public final class Settlements {
    private List<Settlement> closed = new ArrayList<>();
    private long first;
    private int count;
    private Outcome outcome = Outcome.ACCEPTED;
    private @Nullable String reason;

    public void add(long nextFirst, int nextCount, Outcome nextOutcome, @Nullable String nextReason) {
        if (nextFirst != first + count || nextOutcome != outcome || !Objects.equals(nextReason, reason)) {
            closeRange();
            first = nextFirst;
            outcome = nextOutcome;
            reason = nextReason;
        }
        count += nextCount;
    }

    private void closeRange() {
        if (count > 0) {
            closed.add(new Settlement(first, count, outcome, reason));
            first += count;
            count = 0;
        }
    }

    public boolean isEmpty() {
        return count == 0;
    }

    public List<Settlement> take() {
        closeRange();
        List<Settlement> all = closed;
        closed = new ArrayList<>();
        return all;
    }
}
