package io.trunkline.raft.internal.server;

import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftGroupIdProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.proto.grpc.AdminProtocolServiceGrpc;
import org.apache.ratis.proto.grpc.RaftClientProtocolServiceGrpc;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCallListener.SimpleForwardingServerCallListener;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;
import org.apache.ratis.thirdparty.io.grpc.Status;

/**
 * Refuses what is meant for another peer or group. Ratis itself answers whatever reaches its port, so an empty node at a lost
 * voter's address would be taken for that voter, with none of its log and votes. It also refuses the candidates that
 * this voter must not or would rather not vote for.
 */
record RequestFilter(
        String self,
        Predicate<RaftGroupIdProto> hostsGroup,
        Predicate<RequestVoteRequestProto> admitsCandidate,
        Consumer<RaftGroupIdProto> appendArrived)
        implements ServerInterceptor {
    /** A Ratis client could commit an entry that no replica can apply, or remove the group. */
    private static final Set<String> UNUSED =
            Set.of(RaftClientProtocolServiceGrpc.SERVICE_NAME, AdminProtocolServiceGrpc.SERVICE_NAME);

    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        if (UNUSED.contains(String.valueOf(call.getMethodDescriptor().getServiceName()))) {
            call.close(
                    Status.PERMISSION_DENIED.withDescription("this port serves only Trunkline's nodes"),
                    new Metadata());
            return new ServerCall.Listener<>() {};
        }
        return new SimpleForwardingServerCallListener<>(next.startCall(call, headers)) {
            private boolean refused;

            @Override
            public void onMessage(Q message) {
                if (refused) {
                    return;
                }
                refused = header(message)
                        .filter(it ->
                                !it.getReplyId().toStringUtf8().equals(self) || !hostsGroup.test(it.getRaftGroupId()))
                        .isPresent();
                if (refused) {
                    call.close(Status.UNAVAILABLE.withDescription("another node has this address now"), new Metadata());
                } else if (message instanceof RequestVoteRequestProto request && !admitsCandidate.test(request)) {
                    refused = true;
                    call.close(Status.UNAVAILABLE.withDescription("this voter abstains"), new Metadata());
                } else {
                    if (message instanceof AppendEntriesRequestProto request) {
                        appendArrived.accept(request.getServerRequest().getRaftGroupId());
                    }
                    super.onMessage(message);
                }
            }

            @Override
            public void onHalfClose() {
                if (!refused) {
                    super.onHalfClose();
                }
            }
        };
    }

    private static Optional<RaftRpcRequestProto> header(Object message) {
        if (message instanceof AppendEntriesRequestProto request) {
            return Optional.of(request.getServerRequest());
        } else if (message instanceof RequestVoteRequestProto request) {
            return Optional.of(request.getServerRequest());
        } else if (message instanceof InstallSnapshotRequestProto request) {
            return Optional.of(request.getServerRequest());
        } else if (message instanceof StartLeaderElectionRequestProto request) {
            return Optional.of(request.getServerRequest());
        }
        return Optional.empty();
    }
}
