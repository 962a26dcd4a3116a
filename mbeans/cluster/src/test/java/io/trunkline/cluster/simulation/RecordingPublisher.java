package io.trunkline.cluster.simulation;

import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Sends numbered messages, and records what it is told of each. */
final class RecordingPublisher implements Publisher {
    final String name;
    /** One for each message that has an outcome, in the order of sending. */
    final List<Receipt> receipts = new ArrayList<>();

    int sent;
    boolean gone;
    LinkError error;
    private Inlet inlet;
    private int credit;

    RecordingPublisher(String name) {
        this.name = name;
    }

    String idOf(int number) {
        return name + "-" + number;
    }

    /** The sizes differ, so that a store which has refused one message may have room for the next. */
    void send(Random random) {
        List<Message> batch = new ArrayList<>();
        for (int left = 1 + random.nextInt(4); left > 0 && credit > 0; left--, credit--) {
            String padding = " ".repeat(random.nextInt(8) == 0 ? 2_000 : 1);
            batch.add(MessageContent.encode(idOf(sent++) + padding, Map.of(), true, 0));
        }
        if (!batch.isEmpty()) {
            inlet.send(batch);
        }
    }

    void leave(EndCause cause) {
        if (inlet != null) {
            gone = true;
            inlet.detach(cause);
        }
    }

    @Override
    public void attached(Inlet given) {
        inlet = given;
    }

    @Override
    public void update(List<Receipt> news, int moreCredit) {
        credit += moreCredit;
        for (Receipt receipt : news) {
            for (int i = 0; i < receipt.count(); i++) {
                receipts.add(new Receipt(1, receipt.firstEventId() + i, receipt.outcome()));
            }
        }
    }

    @Override
    public void closed(LinkError reason) {
        gone = true;
        error = reason;
    }
}
