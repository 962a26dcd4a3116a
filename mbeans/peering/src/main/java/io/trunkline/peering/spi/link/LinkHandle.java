package io.trunkline.peering.spi.link;

import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** One end of a carried link, as management sees it. Any thread may call. */
public final class LinkHandle {
    private final Consumer<LinkError> closer;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private final AtomicLong limit = new AtomicLong();
    private final AtomicLong messages = new AtomicLong();
    private final AtomicLong settled = new AtomicLong();

    public LinkHandle(Consumer<LinkError> closer) {
        this.closer = closer;
    }

    /** Ends the link for both its client and its destination, if it is open. */
    public void close(LinkError error) {
        closer.accept(error);
    }

    /** Completes when the other end has been told of the link's end, or never will be. */
    public CompletableFuture<Void> ended() {
        return ended;
    }

    public void addCredit(long credit) {
        limit.addAndGet(credit);
    }

    public void setLimit(long messagesInAll) {
        limit.set(messagesInAll);
    }

    public void addMessages(int count) {
        messages.addAndGet(count);
    }

    public void addSettled(int count) {
        settled.addAndGet(count);
    }

    public long messages() {
        return messages.get();
    }

    public long credit() {
        return Math.max(0, limit.get() - messages.get());
    }

    public long unsettled() {
        return Math.max(0, messages.get() - settled.get());
    }
}
