package io.trunkline.raft.internal.rpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.trunkline.raft.internal.fitness.Fitness;
import io.trunkline.raft.internal.fitness.VoterReport;
import io.trunkline.raft.internal.wire.ReplicationProto.Chunk;
import io.trunkline.raft.internal.wire.ReplicationProto.ChunkRequest;
import io.trunkline.raft.internal.wire.ReplicationProto.HandOver;
import io.trunkline.raft.internal.wire.ReplicationProto.SnapshotOffer;
import io.trunkline.raft.internal.wire.ReplicationProto.VoterChange;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.VoterGroup;
import io.trunkline.raft.spi.node.AnnouncementCodec;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HexFormat;
import java.util.List;
import org.apache.ratis.thirdparty.io.grpc.MethodDescriptor.Marshaller;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The bytes are those of version 4. Other bytes need a new version. */
class RpcTest {
    private static final GroupPeer PEER = new GroupPeer("i", "A", "h", 7);
    private static final String PEER_BYTES = "0b0a01691201411a01682007";

    private static <T> T parse(Marshaller<T> marshaller, String hex) {
        return marshaller.parse(new ByteArrayInputStream(HexFormat.of().parseHex(hex)));
    }

    private static <T> void assertTravelsAs(Marshaller<T> marshaller, T value, String hex) throws IOException {
        assertThat(HexFormat.of().formatHex(marshaller.stream(value).readAllBytes()))
                .isEqualTo(hex);
        assertThat(parse(marshaller, hex)).isEqualTo(value);
    }

    @Test
    void announcementKeepsItsBytes() throws IOException {
        var announcement = new PeerAnnouncement(PEER, List.of("A"), new VoterGroup("g", List.of("i"), List.of(PEER)));
        String hex = "040a" + PEER_BYTES + "1201411a130a01671201691a" + PEER_BYTES;

        assertThat(HexFormat.of().formatHex(AnnouncementCodec.encode(announcement)))
                .isEqualTo(hex);
        assertThat(AnnouncementCodec.decode(HexFormat.of().parseHex(hex))).isEqualTo(announcement);
    }

    @Test
    void callsKeepTheirBytes() throws IOException {
        assertTravelsAs(
                VoterCalls.STATUS.answer(),
                new GroupStatus("i", -1, 2, List.of(new GroupStatus.Progress(PEER, 3, 4)), "p"),
                "0a01691001180422110a" + PEER_BYTES + "100618042a0170");
        assertTravelsAs(
                VoterCalls.COPY.answer(),
                SnapshotOffer.newBuilder().setNumber(1).putFileSizes("f", 2).build(),
                "080112050a01661002");
        assertTravelsAs(
                VoterCalls.CHUNK.request(),
                ChunkRequest.newBuilder().setOffer(1).setFile("f").setOffset(2).build(),
                "08011201661802");
        assertTravelsAs(
                VoterCalls.CHUNK.answer(),
                Chunk.newBuilder().setContent(ByteString.copyFromUtf8("c")).build(),
                "0a0163");
        assertTravelsAs(
                VoterCalls.CHANGE.request(),
                VoterChange.newBuilder().setLeaving("A").setJoining("B").build(),
                "0a0141120142");
        assertTravelsAs(
                VoterCalls.HAND_OVER.request(),
                HandOver.newBuilder().setSuccessor("A").build(),
                "0a0141");
    }

    @ParameterizedTest
    @CsvSource({"FIT, 01, true, 18", "RECOVERED, 02, false, 20", "NEARLY_FULL, 03, false, 20", "SICK, 04, true, 18"})
    void reportKeepsItsBytes(Fitness fitness, String number, boolean damaged, String flag) throws IOException {
        assertTravelsAs(
                VoterCalls.REPORT.answer(),
                new VoterReport("i", fitness, damaged, !damaged, 5, -1, List.of("j")),
                "0a016910" + number + flag + "01280530013a016a");
    }

    @Test
    void malformedAnswersAreRefused() {
        assertThatThrownBy(() -> parse(VoterCalls.REPORT.answer(), "1009"))
                .hasMessageContaining("Fitness is missing or unknown");
        assertThatThrownBy(() -> parse(VoterCalls.CHUNK.answer(), "0affffffff07"))
                .isInstanceOf(UncheckedIOException.class);
    }
}
