package io.trunkline.raft.internal.server;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.RaftRpcReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.junit.jupiter.api.Test;

class DurableRepliesTest {
    private static final RaftRpcReplyProto YES =
            RaftRpcReplyProto.newBuilder().setSuccess(true).build();

    @Test
    void anEntryIsConfirmedOnlyOnceItIsSynced() {
        var confirmed = AppendEntriesReplyProto.newBuilder()
                .setServerReply(YES)
                .setMatchIndex(8)
                .setNextIndex(9)
                .build();

        assertThat(new DurableReplies(group -> 8, group -> true).check(confirmed))
                .isSameAs(confirmed);
        var early = (AppendEntriesReplyProto) new DurableReplies(group -> 6, group -> true).check(confirmed);
        assertThat(early.getResult()).isEqualTo(AppendResult.INCONSISTENCY);
        assertThat(early.getNextIndex()).isEqualTo(7);
    }

    @Test
    void aVoteIsGrantedOnlyOnceItIsSynced() {
        var granted = RequestVoteReplyProto.newBuilder().setServerReply(YES).build();

        assertThat(new DurableReplies(group -> 0, group -> true).check(granted)).isSameAs(granted);
        var unsynced = (RequestVoteReplyProto) new DurableReplies(group -> 0, group -> false).check(granted);
        assertThat(unsynced.getServerReply().getSuccess()).isFalse();
    }
}
