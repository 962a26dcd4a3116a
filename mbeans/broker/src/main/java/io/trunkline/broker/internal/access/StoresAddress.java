package io.trunkline.broker.internal.access;

import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.security.spi.Caller;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;

/** The address {@code $stores}. One thread serves all its links, so their requests take effect in order. */
final class StoresAddress implements Destination {
    private static final int CREDIT = 4;
    private static final int MOST_WAITING = 1_000;
    private static final int LONGEST_REQUEST_BYTES = 8 << 10;
    private static final LinkError STOPPING = LinkError.stopped("the broker is stopping");

    private final StoreRequests requests;
    private final Executor worker =
            DaemonThreads.boundedPool("trunkline-store-requests", StoresAddress.class, 1, MOST_WAITING);
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private volatile boolean closed;

    StoresAddress(StoreRequests requests) {
        this.requests = requests;
    }

    @Override
    public void attach(Attach request, Client client) {
        if (client instanceof Publisher publisher) {
            new Link(request.caller(), publisher).open();
        } else {
            client.closed(LinkError.notAllowed(
                    "nothing comes from '" + AccessPolicy.STORES + "'; send to it, and the outcome is the answer"));
        }
    }

    void close() {
        closed = true;
        links.forEach(link -> link.end(STOPPING));
    }

    private final class Link implements Publisher.Inlet {
        private final Caller caller;
        private final Publisher publisher;

        Link(Caller caller, Publisher publisher) {
            this.caller = caller;
            this.publisher = publisher;
        }

        synchronized void open() {
            links.add(this);
            if (closed) {
                end(STOPPING);
            } else {
                publisher.attached(this);
                skip(CREDIT);
            }
        }

        @Override
        public void send(List<Message> messages) {
            try {
                for (Message message : messages) {
                    // What waits may outlive its link, and is then charged to no budget.
                    int size = message.size();
                    worker.execute(size <= LONGEST_REQUEST_BYTES ? () -> serve(message) : () -> refuse(size));
                }
            } catch (RejectedExecutionException e) {
                end(LinkError.overLimit(
                        MOST_WAITING + " requests are waiting at '" + AccessPolicy.STORES + "'; try later"));
            }
        }

        private void serve(Message message) {
            if (!closed) {
                answer(requests.carryOut(caller, message));
            }
        }

        private void refuse(int size) {
            answer(WriteOutcome.refused(LinkError.overLimit("a request of " + size + " bytes is over the limit of "
                    + LONGEST_REQUEST_BYTES + "; it needs only properties")));
        }

        private void answer(WriteOutcome outcome) {
            update(List.of(new Receipt(1, 0, outcome)), 1);
        }

        @Override
        public void skip(int messages) {
            update(List.of(), messages);
        }

        private synchronized void update(List<Receipt> receipts, int credit) {
            if (links.contains(this)) {
                publisher.update(receipts, credit);
            }
        }

        @Override
        public void detach(EndCause cause) {
            links.remove(this);
        }

        synchronized void end(LinkError reason) {
            if (links.remove(this)) {
                publisher.closed(reason);
            }
        }
    }
}
