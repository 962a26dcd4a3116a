package io.trunkline.coordination.internal.leader;

import io.trunkline.coordination.internal.leader.context.TooEarlyException;
import io.trunkline.coordination.internal.leader.lease.LeaseQueues;
import io.trunkline.coordination.internal.leader.lease.LeaseTable;
import io.trunkline.coordination.internal.leader.log.LogCatalog;
import io.trunkline.coordination.internal.wire.CoordinationProto.LeaseKind;
import io.trunkline.coordination.internal.wire.CoordinationProto.OperatorReply;
import io.trunkline.coordination.internal.wire.CoordinationProto.OperatorRequest;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** Answers what the nodes' MBeans ask of the leader. */
record OperatorRequests(Map<LeaseKind, LeaseTable> leases, LogCatalog logs) {
    private static final int MOST_LOCKS = 1_000;

    void take(OperatorRequest request, Consumer<OperatorReply> answer) {
        OperatorReply.Builder reply = OperatorReply.newBuilder();
        try {
            switch (request.getRequestCase()) {
                case LIST_LEASES ->
                    reply.addAllLeases(queues(LeaseKind.SINGLETON).summaries(Integer.MAX_VALUE))
                            .addAllLeases(queues(LeaseKind.LOCK).summaries(MOST_LOCKS));
                case SHOW_LEASE ->
                    reply.addLeases(queues(request.getShowLease().getKind())
                            .summary(request.getShowLease().getName()));
                case MOVE ->
                    reply.addLeases(queues(LeaseKind.SINGLETON)
                            .move(
                                    request.getMove().getSingleton(),
                                    request.getMove().getNode()));
                case LIST_LOGS -> reply.addAllLogs(logs.summaries());
                case FORGET -> {
                    logs.forget(request.getForget(), () -> answer.accept(reply.build()));
                    return;
                }
                default -> throw new IllegalArgumentException("the leader does not know this request");
            }
        } catch (IllegalArgumentException | IllegalStateException e) {
            reply.setError(String.valueOf(e.getMessage()))
                    .setInvalid(e instanceof IllegalArgumentException)
                    .setEarly(e instanceof TooEarlyException);
        }
        answer.accept(reply.build());
    }

    private LeaseQueues queues(LeaseKind kind) {
        return Objects.requireNonNull(leases.get(kind)).completeQueues();
    }
}
