package io.trunkline.mux.internal.runtime.ordered;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.ServiceBacklogException;
import io.trunkline.mux.UnknownOutcomeException;
import io.trunkline.mux.WriteRefusedException;
import io.trunkline.mux.internal.runtime.serialization.DispatcherCalls;
import io.trunkline.mux.internal.runtime.serialization.MessageCodec;
import io.trunkline.mux.internal.runtime.service.ApplicationCallbacks;
import io.trunkline.mux.internal.runtime.service.ServiceCounters;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.spi.ordered.LogRecord;
import io.trunkline.mux.spi.ordered.OrderedLog;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jspecify.annotations.Nullable;

/** Writes an ordered service's multicasts to its log, and waits for their outcomes. */
public final class OrderedSender {
    /** Set while its thread sends a message whose flags forbid a wait. */
    private static final ThreadLocal<Boolean> UNWAITING = new ThreadLocal<>();

    private final OrderedLog log;
    private final JChannel channel;
    private final ApplicationCallbacks application;
    private final ServiceCounters counters;

    public OrderedSender(OrderedLog log, JChannel channel, ApplicationCallbacks application, ServiceCounters counters) {
        this.log = log;
        this.channel = channel;
        this.application = application;
        this.counters = counters;
    }

    static boolean mustNotWait() {
        return MuxThreads.currentCallbacks() != null || UNWAITING.get() != null;
    }

    public void send(Message message) throws InterruptedException {
        if (message.isFlagSet(Message.Flag.RSVP) && MuxThreads.currentCallbacks() == null) {
            await(submit(message));
            return;
        }
        LogRecord record = encode(message);
        boolean unwaiting = beginSend(message);
        try {
            log.append(record);
        } finally {
            endSend(unwaiting);
        }
        count(record);
    }

    public CompletableFuture<@Nullable Object> submit(Message message) throws InterruptedException {
        LogRecord record = encode(message);
        boolean unwaiting = beginSend(message);
        try {
            CompletableFuture<@Nullable Object> outcome = log.submit(record);
            count(record);
            return outcome;
        } catch (WriteRefusedException e) {
            return CompletableFuture.failedFuture(e);
        } catch (ServiceBacklogException e) {
            return CompletableFuture.failedFuture(new WriteRefusedException(messageOf(e)).initCause(e));
        } finally {
            endSend(unwaiting);
        }
    }

    /** An outcome that failed on another thread is thrown anew, so that it has the caller's stack. */
    public static @Nullable Object await(CompletableFuture<@Nullable Object> outcome) throws InterruptedException {
        try {
            return outcome.get();
        } catch (ExecutionException e) {
            Throwable cause = requireNonNull(e.getCause());
            IllegalStateException failure = cause instanceof WriteRefusedException
                    ? new WriteRefusedException(messageOf(cause))
                    : new UnknownOutcomeException(messageOf(cause));
            failure.initCause(cause);
            throw failure;
        }
    }

    private static String messageOf(Throwable failure) {
        return failure.getMessage() != null ? failure.getMessage() : failure.toString();
    }

    private static boolean beginSend(Message message) {
        boolean unwaiting =
                message.isFlagSet(Message.Flag.NO_FC) || message.isFlagSet(Message.TransientFlag.DONT_BLOCK);
        if (unwaiting) {
            UNWAITING.set(true);
        }
        return unwaiting;
    }

    private static void endSend(boolean unwaiting) {
        if (unwaiting) {
            UNWAITING.remove();
        }
    }

    private void count(LogRecord record) {
        counters.messagesSent.increment();
        counters.bytesSent.add(record.size());
    }

    private LogRecord encode(Message message) {
        if (message.isFlagSet(Message.TransientFlag.DONT_LOOPBACK)) {
            throw new IllegalArgumentException(skipsAHost("remove the flag DONT_LOOPBACK"));
        }
        if (channel.getDiscardOwnMessages()) {
            throw new IllegalStateException(skipsAHost("call setDiscardOwnMessages(false)"));
        }
        if (MessageCodec.isPlain(message)) {
            return MessageCodec.encodePlain(message);
        }
        if (DispatcherCalls.excludesMembers(message)) {
            throw new IllegalArgumentException(skipsAHost("remove the call's exclusion list"));
        }
        LogRecord record = MessageCodec.encode(message, null, MessageCodec.Receipt.NONE, 0);
        // A record that no host can read would stop them all.
        application.messages.requireReadable(message);
        return record;
    }

    private String skipsAHost(String wayOut) {
        return application.label
                + " is ordered, so every host must apply each multicast, or the replicas would differ; " + wayOut;
    }
}
