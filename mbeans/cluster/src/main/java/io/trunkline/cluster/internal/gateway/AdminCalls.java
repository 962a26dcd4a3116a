package io.trunkline.cluster.internal.gateway;

import com.google.protobuf.InvalidProtocolBufferException;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.cluster.internal.failover.Uplink;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.cluster.internal.wire.AdminProto.AdminRequest;
import io.trunkline.cluster.internal.wire.AdminProto.AdminResponse;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A gateway's requests to the leader. The state belongs to the gateway's lane. */
final class AdminCalls {
    /** From the loss of the leader, so that a console is not kept waiting for each store in turn. */
    private static final long READ_PATIENCE_MILLIS = 3_000;

    private static final long CHANGE_PATIENCE_MILLIS = 15_000;

    private record Pending(
            GatewayFrame.Call frame,
            boolean onlyReads,
            long sinceMillis,
            CompletableFuture<GatewayFrame.Answer> result) {}

    private final Uplink uplink;
    private final Executor afterNews;
    private final AtomicLong lastCall = new AtomicLong();
    private final Map<Long, Pending> pending = new LinkedHashMap<>();
    private boolean connected;

    /** {@code afterNews} runs a step once the mirror has what the leader has said so far. */
    AdminCalls(Uplink uplink, Executor afterNews) {
        this.uplink = uplink;
        this.afterNews = afterNews;
    }

    /** It is made again on the next connection to a leader. */
    AdminResponse read(AdminRequest.Builder request) {
        return responseIn(Answers.await(call(request, true)));
    }

    /** A read whose result is whole events. */
    List<Delivery> readEvents(AdminRequest.Builder request) {
        return Answers.await(call(request, true)).events();
    }

    /** It is sent once. If the connection ends before the answer, the outcome is unknown. */
    AdminResponse change(AdminRequest.Builder request) {
        return Answers.await(changeAsync(request));
    }

    CompletableFuture<AdminResponse> changeAsync(AdminRequest.Builder request) {
        return call(request, false).thenApply(AdminCalls::responseIn);
    }

    private static AdminResponse responseIn(GatewayFrame.Answer answer) {
        try {
            return AdminResponse.parseFrom(answer.result());
        } catch (InvalidProtocolBufferException e) {
            throw Answers.unknown("the leader's answer cannot be read; run the same version on all nodes");
        }
    }

    /** Completes once the mirror has what the leader said before its answer. */
    private CompletableFuture<GatewayFrame.Answer> call(AdminRequest.Builder request, boolean onlyReads) {
        var frame = new GatewayFrame.Call(
                lastCall.incrementAndGet(), request.build().toByteArray());
        var call = new Pending(frame, onlyReads, uplink.nowMillis(), new CompletableFuture<>());
        uplink.execute(() -> {
            pending.put(frame.call(), call);
            if (connected) {
                uplink.tell(frame);
            } else {
                expire();
            }
        });
        return call.result();
    }

    void answered(GatewayFrame.Answer answer) {
        Pending call = pending.remove(answer.call());
        if (call == null) {
            return;
        }
        afterNews.execute(() -> {
            if (answer.failure() == null) {
                call.result().complete(answer);
            } else {
                call.result()
                        .completeExceptionally(
                                answer.callersFault()
                                        ? new IllegalArgumentException(answer.failure())
                                        : Answers.failure(answer.failure(), answer.unknown()));
            }
        });
    }

    void resume() {
        connected = true;
        pending.values().forEach(call -> uplink.tell(call.frame()));
    }

    void cut() {
        if (connected) {
            connected = false;
            fail(
                    call -> !call.onlyReads(),
                    () -> Answers.unknown(
                            "the leader of the clustered stores was lost before it answered, so the request may have taken effect; check, and ask again if it has not"));
        }
    }

    void expire() {
        if (!connected) {
            fail(
                    call -> uplink.isClosed()
                            || (call.onlyReads()
                                    ? uplink.cutOffMillis() > READ_PATIENCE_MILLIS
                                    : uplink.nowMillis() - call.sinceMillis() > CHANGE_PATIENCE_MILLIS),
                    () -> new IllegalStateException(uplink.unavailable()));
        }
    }

    private void fail(Predicate<Pending> due, Supplier<IllegalStateException> failure) {
        for (Pending call : pending.values().stream().filter(due).toList()) {
            pending.remove(call.frame().call());
            call.result().completeExceptionally(failure.get());
        }
    }
}
