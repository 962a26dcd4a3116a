package io.trunkline.router.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Inlet;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Sends as its credit allows, and insists on one outcome for each message. */
final class SimSender implements Publisher {
    final List<Object> sent = new ArrayList<>();
    final Map<Object, Outcome> outcomes = new HashMap<>();
    final ArrayDeque<Message> unsent = new ArrayDeque<>();
    final List<Receipt> receipts = new ArrayList<>();
    Inlet inlet;
    LinkError error;
    String reason;
    int credit;
    int updates;

    static Object idOf(Message message) {
        return message.property("id".getBytes(UTF_8));
    }

    SimSender send(Object id, int bytes) {
        unsent.add(MessageContent.encode(new byte[bytes], Map.of("id", id), false, 0));
        pump();
        return this;
    }

    /** Their ids are the numbers from that of the next message on. */
    SimSender sendNumbers(int count, int bytes) {
        for (int i = 0; i < count; i++) {
            send(sent.size() + unsent.size(), bytes);
        }
        return this;
    }

    long count(Outcome outcome) {
        return outcomes.values().stream().filter(outcome::equals).count();
    }

    private void pump() {
        List<Message> batch = new ArrayList<>();
        for (; credit > 0 && !unsent.isEmpty() && error == null; credit--) {
            sent.add(idOf(unsent.element()));
            batch.add(unsent.remove());
        }
        if (!batch.isEmpty()) {
            inlet.send(batch);
        }
    }

    @Override
    public void attached(Inlet given) {
        inlet = given;
    }

    @Override
    public void update(List<Receipt> receipts, int moreCredit) {
        this.receipts.addAll(receipts);
        settled(List.of(), moreCredit);
    }

    @Override
    public void settled(List<Settlement> settlements, int moreCredit) {
        assertThat(error).isNull();
        updates++;
        for (Settlement run : settlements) {
            reason = run.reason();
            for (int i = 0; i < run.count(); i++) {
                assertThat(outcomes.put(sent.get((int) run.first() + i), run.outcome()))
                        .as("an earlier outcome")
                        .isNull();
            }
        }
        credit += moreCredit;
        pump();
    }

    @Override
    public void closed(LinkError why) {
        error = why;
    }
}
