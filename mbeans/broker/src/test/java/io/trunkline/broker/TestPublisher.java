package io.trunkline.broker;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;

/** Sends what it is given as credit allows. A body that is no {@link Message} goes as a durable one. */
public final class TestPublisher implements Publisher {
    public volatile LinkError error;
    public final List<String> unknown = new CopyOnWriteArrayList<>();
    private final Deque<Message> unsent = new ArrayDeque<>();
    private final List<Long> ids = new ArrayList<>();
    private final List<String> rejections = new ArrayList<>();
    private Inlet inlet;
    private int credit;

    public static Message message(Object body, boolean durable, long ttlMillis) {
        return MessageContent.encode(body, Map.of(), durable, ttlMillis);
    }

    public synchronized TestPublisher send(Object... bodies) {
        Arrays.stream(bodies).map(TestPublisher::messageOf).forEach(unsent::add);
        pump();
        return this;
    }

    /** Waits for the credit. */
    public TestPublisher sendIn(Transaction transaction, Object... bodies) {
        TestBroker.eventually().until(() -> credit() >= bodies.length);
        synchronized (this) {
            credit -= bodies.length;
            inlet.send(Arrays.stream(bodies).map(TestPublisher::messageOf).toList(), transaction);
        }
        return this;
    }

    private static Message messageOf(Object body) {
        return body instanceof Message given ? given : message(body, true, 0);
    }

    private void pump() {
        List<Message> batch = new ArrayList<>();
        for (; credit > 0 && !unsent.isEmpty(); credit--) {
            batch.add(unsent.remove());
        }
        if (!batch.isEmpty()) {
            inlet.send(batch);
        }
    }

    @Override
    public synchronized void attached(Inlet given) {
        inlet = given;
    }

    @Override
    public synchronized void update(List<Receipt> receipts, int moreCredit) {
        for (Receipt receipt : receipts) {
            for (int i = 0; i < receipt.count(); i++) {
                if (receipt.outcome().isAccepted()) {
                    ids.add(receipt.firstEventId() + i);
                } else if (receipt.outcome().kind() == WriteOutcome.Kind.UNKNOWN) {
                    unknown.add(receipt.outcome().error().description());
                } else {
                    rejections.add(receipt.outcome().error().description());
                }
            }
        }
        credit += moreCredit;
        pump();
    }

    @Override
    public void closed(LinkError reason) {
        error = reason;
    }

    public TestPublisher awaitOutcomes(int count) {
        TestBroker.eventually()
                .untilAsserted(() -> assertThat(ids().size() + rejections().size() + unknown.size())
                        .isEqualTo(count));
        return this;
    }

    public void awaitOutcomesAtLeast(int count) {
        TestBroker.eventually().until(() -> ids().size() >= count);
    }

    public synchronized List<Long> ids() {
        return List.copyOf(ids);
    }

    public synchronized List<String> rejections() {
        return List.copyOf(rejections);
    }

    public synchronized int credit() {
        return credit;
    }

    public void detach() {
        detach(EndCause.CLIENT_REQUEST);
    }

    public synchronized void detach(EndCause cause) {
        inlet.detach(cause);
    }
}
