package io.trunkline.raft.internal.server;

import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.RaftGroupIdProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.thirdparty.io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import org.apache.ratis.thirdparty.io.grpc.Metadata;
import org.apache.ratis.thirdparty.io.grpc.ServerCall;
import org.apache.ratis.thirdparty.io.grpc.ServerCallHandler;
import org.apache.ratis.thirdparty.io.grpc.ServerInterceptor;

/**
 * Keeps Ratis from promising what is not on disk. It confirms an entry that is sent again as soon as it finds it in its
 * cache, even if that entry's sync hangs or has failed. And it grants a vote without syncing the directory of its file.
 *
 * @param syncedIndex the last entry of a group's log that is synced
 * @param syncVote returns whether the vote in a group is on disk now
 */
record DurableReplies(ToLongFunction<RaftGroupIdProto> syncedIndex, Predicate<RaftGroupIdProto> syncVote)
        implements ServerInterceptor {
    @Override
    public <Q, A> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, A> call, Metadata headers, ServerCallHandler<Q, A> next) {
        return next.startCall(
                new SimpleForwardingServerCall<>(call) {
                    @Override
                    @SuppressWarnings("unchecked") // A reply keeps its class.
                    public void sendMessage(A reply) {
                        super.sendMessage((A) check(reply));
                    }
                },
                headers);
    }

    Object check(Object reply) {
        if (reply instanceof AppendEntriesReplyProto appended && appended.getResult() == AppendResult.SUCCESS) {
            long synced = syncedIndex.applyAsLong(appended.getServerReply().getRaftGroupId());
            if (appended.getMatchIndex() > synced) {
                // The leader sends those entries again, after a pause.
                return appended.toBuilder()
                        .setServerReply(appended.getServerReply().toBuilder().setSuccess(false))
                        .setResult(AppendResult.INCONSISTENCY)
                        .setMatchIndex(RaftLog.INVALID_LOG_INDEX)
                        .setNextIndex(synced + 1)
                        .build();
            }
        } else if (reply instanceof RequestVoteReplyProto vote
                && vote.getServerReply().getSuccess()
                && !syncVote.test(vote.getServerReply().getRaftGroupId())) {
            return vote.toBuilder()
                    .setServerReply(vote.getServerReply().toBuilder().setSuccess(false))
                    .build();
        }
        return reply;
    }
}
