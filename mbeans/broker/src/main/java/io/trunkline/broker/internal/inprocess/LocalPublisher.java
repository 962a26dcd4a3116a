package io.trunkline.broker.internal.inprocess;

import io.trunkline.base.spi.threads.SerialExecutor;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One publishing link. Callers wait on its monitor for credit; a lane holds that only to hand over news. */
final class LocalPublisher implements Publisher {
    /** The store answers for a message's memory only once it has accepted it. */
    private static final int WINDOW_BYTES = 4 << 20;

    /** Outcomes pile up while a callback on an earlier future is slow. */
    private static final int MOST_UNTOLD = 4_096;

    private static final Duration CLOSE_WAIT = Duration.ofSeconds(5);

    private record Sent(CompletableFuture<Long> outcome, int bytes) {}

    /** Completes when the store has taken the link. */
    final CompletableFuture<Void> ready = new CompletableFuture<>();

    private final String label;
    private final SerialExecutor callbacks;
    private final Deque<Sent> unanswered = new ArrayDeque<>();
    private @Nullable Inlet inlet;
    private @Nullable String ended;
    private long credit;
    private long unansweredBytes;
    private int untold;

    LocalPublisher(String label, SerialExecutor callbacks) {
        this.label = label;
        this.callbacks = callbacks;
    }

    synchronized boolean hasEnded() {
        return ended != null;
    }

    synchronized CompletableFuture<Long> send(Message message, Duration patience) {
        try {
            if (!await(() -> ended != null || hasRoom(), patience)) {
                return CompletableFuture.failedFuture(new TimeoutException(label + " gave no credit in "
                        + patience.toMillis() + " ms, so the event was not sent; its diagnose() says why"));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return CompletableFuture.failedFuture(e);
        }
        if (ended != null || inlet == null) {
            return CompletableFuture.failedFuture(new IllegalStateException("the event was not sent: " + ended));
        }
        var outcome = new CompletableFuture<Long>();
        credit--;
        unanswered.add(new Sent(outcome, message.size()));
        unansweredBytes += message.size();
        inlet.send(List.of(message));
        return outcome;
    }

    private boolean hasRoom() {
        return credit > 0 && unansweredBytes < WINDOW_BYTES && (untold < MOST_UNTOLD || callbacks.isCurrentThread());
    }

    private synchronized boolean await(BooleanSupplier condition, Duration patience) throws InterruptedException {
        long startNanos = System.nanoTime();
        while (!condition.getAsBoolean()) {
            long leftNanos = TimeUnit.NANOSECONDS.convert(patience) - (System.nanoTime() - startNanos);
            if (leftNanos <= 0) {
                return false;
            }
            TimeUnit.NANOSECONDS.timedWait(this, leftNanos);
        }
        return true;
    }

    @Override
    public synchronized void attached(Inlet link) {
        inlet = link;
        if (ended != null) {
            link.detach(EndCause.CLIENT_REQUEST);
        }
        ready.complete(null);
    }

    @Override
    public synchronized void update(List<Receipt> receipts, int moreCredit) {
        if (ended != null) {
            return;
        }
        credit += moreCredit;
        for (Receipt receipt : receipts) {
            List<Sent> answered = new ArrayList<>(receipt.count());
            for (int i = 0; i < receipt.count(); i++) {
                Sent sent = unanswered.remove();
                unansweredBytes -= sent.bytes();
                answered.add(sent);
            }
            untold += answered.size();
            callbacks.execute(() -> tell(answered, receipt));
        }
        notifyAll();
    }

    private void tell(List<Sent> answered, Receipt receipt) {
        WriteOutcome outcome = receipt.outcome();
        long eventId = receipt.firstEventId();
        for (Sent sent : answered) {
            Exception failure =
                    switch (outcome.kind()) {
                        case ACCEPTED -> null;
                        case REFUSED ->
                            new IllegalStateException(outcome.error().description());
                        case UNKNOWN -> new IOException(outcome.error().description());
                    };
            if (failure == null) {
                sent.outcome().complete(eventId++);
            } else {
                sent.outcome().completeExceptionally(failure);
            }
        }
        synchronized (this) {
            untold -= answered.size();
            notifyAll();
        }
    }

    @Override
    public void closed(LinkError error) {
        end(error.description());
    }

    synchronized void close() {
        try {
            await(() -> unanswered.isEmpty() && (untold == 0 || callbacks.isCurrentThread()), CLOSE_WAIT);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (ended == null && inlet != null) {
            inlet.detach(EndCause.CLIENT_REQUEST);
        }
        end("the handle on " + label + " is closed");
    }

    private synchronized void end(String reason) {
        if (ended != null) {
            return;
        }
        ended = reason;
        ready.completeExceptionally(new IllegalStateException(reason));
        List<Sent> lost = List.copyOf(unanswered);
        unanswered.clear();
        if (!lost.isEmpty()) {
            var unknown = new IOException(WriteOutcome.unknown(reason).error().description());
            callbacks.execute(() -> lost.forEach(sent -> sent.outcome().completeExceptionally(unknown)));
        }
        notifyAll();
    }
}
