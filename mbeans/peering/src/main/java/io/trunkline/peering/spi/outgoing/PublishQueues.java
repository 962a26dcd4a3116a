package io.trunkline.peering.spi.outgoing;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.peering.spi.frame.LinkFrame;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait for memory on the peer. A batch goes at once if it fits the connection's window, and otherwise
 * when the peer has reserved memory for it. So a full store can use up the window, and still hold up no other store. The
 * state belongs to one lane.
 */
final class PublishQueues {
    private record QueueKey(long connectionId, String address) {}

    private final Map<QueueKey, PublishQueue> queues = new HashMap<>();

    private final PeerMemory memory;

    PublishQueues(PeerMemory memory) {
        this.memory = memory;
    }

    /** For one more link, which must {@link PublishQueue#leave}. */
    PublishQueue join(Attach request) {
        PublishQueue queue = queues.computeIfAbsent(
                new QueueKey(request.caller().connectionId(), request.address()), PublishQueue::new);
        queue.links++;
        return queue;
    }

    /** All links of one connection to one address share it, since JMS promises order for a session. */
    final class PublishQueue {
        private final QueueKey key;
        private final PriorityQueue<PublishBatch> unsent =
                new PriorityQueue<>(1, Comparator.comparingLong(it -> it.order));

        /** The first of the unsent ones, while the peer is asked for its memory. */
        private @Nullable PublishBatch reserving;

        private int links;
        private long lastOrder;
        private long ownWindowBytes;

        private PublishQueue(QueueKey key) {
            this.key = key;
        }

        void add(PublishBatch batch) {
            batch.order = ++lastOrder;
            unsent.add(batch);
        }

        /** Whether later messages may still be added to it. */
        boolean isOpenEnded(PublishBatch batch) {
            return batch.order == lastOrder && !batch.sent && batch.outcome == null && !batch.equals(reserving);
        }

        /** Sends what can be sent now. A queue gets at most half of what the others leave of the window. */
        void send() {
            LinkFrame.SendLimits limits = memory.limits();
            for (PublishBatch next; reserving == null && (next = unsent.peek()) != null && next.link.isOpen(); ) {
                if (next.isVoid()) {
                    next.link.drop(unsent.remove());
                } else if (next.messages.get(0).size() > limits.largestMessageBytes()) {
                    next.link.refuseAsTooLarge(unsent.remove(), limits.largestMessageBytes());
                } else if (memory.usedWindowBytes.get() + ownWindowBytes + 2 * next.bytes <= limits.windowBytes()) {
                    useWindow(next, next.bytes);
                    next.link.forward(unsent.remove());
                } else {
                    reserving = next;
                    next.link.reserve(next);
                }
            }
        }

        /** The peer has answered the link's {@link LinkFrame.Reserve}. */
        void reserved(CarriedPublisher link) {
            link.check(reserving != null && reserving.link.equals(link), "it has asked for no memory");
            reserving = null;
            if (unsent.element().isVoid()) {
                link.cancelReservation();
            } else {
                link.forward(unsent.remove());
            }
            send();
        }

        private void useWindow(PublishBatch batch, long bytes) {
            memory.usedWindowBytes.addAndGet(bytes - batch.windowBytes);
            ownWindowBytes += bytes - batch.windowBytes;
            batch.windowBytes = bytes;
        }

        /** The peer holds the batch no longer. */
        void release(PublishBatch batch) {
            useWindow(batch, 0);
        }

        /** The connection has ended, so the batch is to be sent again, in its former place. */
        void retry(PublishBatch batch) {
            release(batch);
            unsent.add(batch);
        }

        /** No answer will come to a reservation of this link. */
        void forgetReservation(CarriedPublisher link) {
            reserving = reserving != null && reserving.link.equals(link) ? null : reserving;
        }

        void leave(CarriedPublisher link) {
            forgetReservation(link);
            unsent.removeIf(batch -> batch.link.equals(link));
            if (--links == 0) {
                queues.remove(key);
            }
            send();
        }
    }
}
