package io.trunkline.cli.internal.client;

import io.trunkline.cli.internal.error.CommandException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Rejected;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.Tracker;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.apache.qpid.protonj2.client.exceptions.ClientOperationTimedOutException;
import org.apache.qpid.protonj2.client.exceptions.ClientSendTimedOutException;
import org.jspecify.annotations.Nullable;

/** Sends messages ahead of their outcomes, and keeps count of what became of them. */
public final class Publishing {
    private static final int MOST_UNANSWERED = 500;
    private static final int MOST_UNANSWERED_BYTES = 8 << 20;

    private record Sent(Tracker tracker, int bytes) {}

    private final Sender sender;
    private final Duration patience;
    private final Deque<Sent> unanswered = new ArrayDeque<>();
    private long unansweredBytes;
    private long sent;
    private long accepted;
    private long rejected;
    private long unknown;

    /** The link has failed or fallen silent, so no further outcome is waited for. */
    private boolean ended;

    private @Nullable String problem;

    public Publishing(Sender sender, Duration patience) {
        this.sender = sender;
        this.patience = patience;
    }

    /** Whether to go on sending. */
    public boolean isSound() {
        return problem == null;
    }

    public void send(Message<?> message, int bytes) {
        try {
            unanswered.add(new Sent(sender.send(message), bytes));
            unansweredBytes += bytes;
            sent++;
        } catch (ClientSendTimedOutException e) {
            // An earlier rejection is the better explanation.
            awaitOutcomes();
            fail("message " + (sent + 1) + " got no credit in " + patience.toMillis()
                    + " ms; for a store, 'trunkline queue show' or 'channel show' says why,"
                    + " and a routed address needs a consumer that is taking messages");
        } catch (ClientException e) {
            awaitOutcomes();
            fail(AmqpClient.describe(e));
        }
        while (!unanswered.isEmpty()
                && (unanswered.size() >= MOST_UNANSWERED
                        || unansweredBytes >= MOST_UNANSWERED_BYTES
                        || unanswered.element().tracker().remoteSettled())) {
            awaitOldest();
        }
    }

    public void awaitOutcomes() {
        while (!unanswered.isEmpty()) {
            awaitOldest();
        }
    }

    private void awaitOldest() {
        Sent oldest = unanswered.remove();
        unansweredBytes -= oldest.bytes();
        Tracker tracker = oldest.tracker();
        try {
            if (!ended) {
                tracker.awaitSettlement(patience.toMillis(), TimeUnit.MILLISECONDS);
            }
            count(tracker.remoteState());
        } catch (ClientOperationTimedOutException e) {
            ended = true;
            countUnknown("it got no answer in " + patience.toMillis() + " ms");
        } catch (ClientException e) {
            ended = true;
            countUnknown(AmqpClient.describe(e).replaceFirst("^the outcome is unknown: ", ""));
        }
    }

    private void count(@Nullable DeliveryState outcome) {
        if (outcome != null && outcome.isAccepted()) {
            accepted++;
        } else if (outcome instanceof Rejected reason) {
            countRejected(reason.getDescription());
        } else if (outcome != null && outcome.isReleased()) {
            countRejected("no consumer took it");
        } else {
            countUnknown("a consumer or a broker may have had it, and did not accept it");
        }
    }

    private void countRejected(String reason) {
        fail("message " + nextNumber() + " was rejected: " + reason);
        rejected++;
    }

    private void countUnknown(String reason) {
        fail("the outcome of message " + nextNumber() + " is unknown: " + reason);
        unknown++;
    }

    private long nextNumber() {
        return accepted + rejected + unknown + 1;
    }

    /** Stops the sending. The first reason is the one that is told. */
    public void fail(String reason) {
        problem = problem == null ? reason : problem;
    }

    /** Returns the number of messages, if all were accepted. */
    public long finish() throws CommandException {
        awaitOutcomes();
        if (problem != null) {
            throw new CommandException(problem + "\nOf " + sent + " sent: " + accepted + " accepted, " + rejected
                    + " rejected, " + unknown + " with an unknown outcome");
        }
        return accepted;
    }
}
