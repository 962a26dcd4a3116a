package io.trunkline.coordination.internal.link;

import io.trunkline.coordination.internal.wire.CoordinationProto.CoordinationFrame;
import io.trunkline.coordination.internal.wire.CoordinationProto.OperatorReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.OperatorRequest;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** One request of an MBean to the leader. It is repeated only if the leader finds it too early. */
public final class OperatorCall implements LinkUser {
    private static final long PATIENCE_SECONDS = 3;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private final OperatorRequest request;
    private final CompletableFuture<OperatorReply> answer = new CompletableFuture<>();

    private OperatorCall(OperatorRequest request) {
        this.request = request;
    }

    /** Throws only exceptions of the JDK, and at once if no leader is in reach. */
    public static OperatorReply ask(LeaderLink link, OperatorRequest.Builder request) {
        long start = System.nanoTime();
        OperatorReply reply = askOnce(link, request.build());
        while (reply.getEarly() && System.nanoTime() - start < TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS)) {
            LockSupport.parkNanos(PAUSE_NANOS);
            reply = askOnce(link, request.build());
        }
        if (!reply.getError().isEmpty()) {
            throw reply.getInvalid()
                    ? new IllegalArgumentException(reply.getError())
                    : new IllegalStateException(reply.getError());
        }
        return reply;
    }

    private static OperatorReply askOnce(LeaderLink link, OperatorRequest request) {
        if (link.leader().isEmpty()) {
            throw new IllegalStateException("the leader cannot be asked, because " + link.problem());
        }
        var call = new OperatorCall(request);
        long id = link.newId();
        link.add(id, call);
        OperatorReply reply = call.answer
                .completeOnTimeout(
                        failure("the leader has not answered in " + PATIENCE_SECONDS + " s"),
                        PATIENCE_SECONDS,
                        TimeUnit.SECONDS)
                .join();
        link.remove(id);
        return reply;
    }

    private static OperatorReply failure(String what) {
        return OperatorReply.newBuilder()
                .setError(what + ", so the outcome is unknown; look again in a moment")
                .build();
    }

    @Override
    public void connected(Consumer<CoordinationFrame.Builder> leader) {
        if (!answer.isDone()) {
            leader.accept(CoordinationFrame.newBuilder().setOperatorRequest(request));
        }
    }

    @Override
    public void receive(CoordinationFrame frame) {
        answer.complete(frame.getOperatorReply());
    }

    @Override
    public void disconnected() {
        stop("the connection to the leader has ended");
    }

    @Override
    public void tick() {}

    @Override
    public void stop(String reason) {
        answer.complete(failure(reason));
    }
}
