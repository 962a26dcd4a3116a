package io.trunkline.peering.spi.codec;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.peering.spi.codec.LinkProto.Events;
import io.trunkline.peering.spi.codec.LinkProto.MessageRun;
import java.util.ArrayList;
import java.util.List;

/** Converts batches of messages and events. A message is not sealed, since both ends count its size against the link's window. */
public final class MessageMapping {
    /** A stamp keeps the heads of its user's deliveries, so the next frame of that user shares it. */
    private static volatile PublisherStamp lastStamp = PublisherStamp.ANONYMOUS;

    private MessageMapping() {}

    static List<MessageRun> toRuns(List<Message> messages) {
        List<MessageRun> runs = new ArrayList<>(1);
        int next = 0;
        while (next < messages.size()) {
            String user = messages.get(next).stamp().user();
            var run = MessageRun.newBuilder().setUser(user);
            while (next < messages.size() && messages.get(next).stamp().user().equals(user)) {
                run.addEncoded(
                        UnsafeByteOperations.unsafeWrap(messages.get(next++).bytes()));
            }
            runs.add(run.build());
        }
        return runs;
    }

    static List<Message> fromRuns(List<MessageRun> runs) {
        List<Message> messages = new ArrayList<>();
        for (MessageRun run : runs) {
            PublisherStamp stamp = lastStamp;
            if (!stamp.user().equals(run.getUser())) {
                stamp = new PublisherStamp(run.getUser());
                lastStamp = stamp;
            }
            for (ByteString encoded : run.getEncodedList()) {
                messages.add(Message.parse(encoded.toByteArray(), stamp));
            }
        }
        return messages;
    }

    public static Events toProto(List<Delivery> events) {
        var out = Events.newBuilder();
        List<Message> messages = new ArrayList<>(events.size());
        for (Delivery event : events) {
            messages.add(event.message());
            out.addEventIds(event.eventId())
                    .addStoredAtMillis(event.storedAtMillis())
                    .addTtlMillis(event.ttlMillis())
                    .addDeliveryCounts(event.deliveryCount());
        }
        return out.addAllMessages(toRuns(messages)).build();
    }

    public static List<Delivery> fromProto(Events in) {
        List<Message> messages = fromRuns(in.getMessagesList());
        int count = messages.size();
        if (in.getEventIdsCount() != count
                || in.getStoredAtMillisCount() != count
                || in.getTtlMillisCount() != count
                || in.getDeliveryCountsCount() != count) {
            throw new IllegalArgumentException("a frame's lists of numbers do not match its " + count + " messages");
        }
        List<Delivery> events = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            events.add(new Delivery(
                    in.getEventIds(i),
                    in.getStoredAtMillis(i),
                    in.getTtlMillis(i),
                    in.getDeliveryCounts(i),
                    messages.get(i)));
        }
        return events;
    }
}
