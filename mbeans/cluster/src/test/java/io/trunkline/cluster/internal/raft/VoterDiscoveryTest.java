package io.trunkline.cluster.internal.raft;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.node.AnnouncementCodec;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A node takes a group only from what is passed on, and founds one only once that is complete. */
class VoterDiscoveryTest {
    private final Logger log = Logger.getLogger(VoterDiscovery.class.getName());
    private final List<String> logged = new ArrayList<>();
    private List<PeerAnnouncement> others;
    private boolean complete;

    private final VoterDiscovery discovery = new VoterDiscovery(() -> announcementOf("A", 1), (heard, all) -> {
        others = heard;
        complete = all;
    });

    private static PeerAnnouncement announcementOf(String name, int port) {
        return new PeerAnnouncement(new GroupPeer("id-" + name, name, "127.0.0.1", port), List.of("A"), null);
    }

    private void hearFromB(byte[] announcement) {
        discovery.heard(Map.of("A", discovery.announcement(), "B", announcement), true);
    }

    @BeforeEach
    void watchTheLog() {
        log.setFilter(record -> logged.add(record.getLevel() + " " + record.getMessage()));
    }

    @AfterEach
    void restoreTheLog() {
        log.setFilter(null);
    }

    @Test
    void aMemberOfThisVersionIsPassedOn() {
        hearFromB(AnnouncementCodec.encode(announcementOf("B", 2)));

        assertThat(others).containsExactly(announcementOf("B", 2));
        assertThat(complete).isTrue();
        assertThat(logged).isEmpty();
    }

    @Test
    void aMemberOfTheReleaseIsNamedOnceAndNoGroupIsTakenOrFoundedBesideIt() throws IOException {
        try (InputStream in = getClass().getResourceAsStream("/announcement-1.hex")) {
            byte[] released = HexFormat.of().parseHex(new String(in.readAllBytes(), StandardCharsets.US_ASCII).strip());
            hearFromB(released);
            hearFromB(released);
        }

        assertThat(others).isEmpty();
        assertThat(complete).isFalse();
        assertThat(logged)
                .containsExactly(
                        "SEVERE Cannot share clustered stores with the node B: it speaks version 1 of the replication"
                                + " protocol, and this node speaks version 4; stop all nodes, and start them again with the same release");

        discovery.heard(Map.of("A", discovery.announcement()), true);
        assertThat(complete).isTrue();
    }

    @Test
    void aMalformedAnnouncementLeavesItsSenderUnheard() {
        for (byte[] bytes : List.of(new byte[0], new byte[] {3}, new byte[] {3, 10, 127, 1})) {
            hearFromB(bytes);
            assertThat(others).isEmpty();
            assertThat(complete).isFalse();
        }
        assertThat(logged).singleElement().asString().contains("node B: its announcement");
    }
}
