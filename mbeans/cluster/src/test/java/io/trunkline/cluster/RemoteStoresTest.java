package io.trunkline.cluster;

import static io.trunkline.broker.TestBroker.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.TestBroker;
import io.trunkline.broker.TestPublisher;
import io.trunkline.broker.internal.placement.RemoteStoreRecords;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.messaging.spi.address.StoreDirectory.Change;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a node with voters remembers of the local stores of a node that is away. */
class RemoteStoresTest {
    @RegisterExtension
    final TestGroup group = new TestGroup();

    private Journal stopB() throws IOException {
        group.b.broker.destroy();
        return FileJournal.open(Path.of(group.b.broker.getDataDirectory(), "journal"));
    }

    private void startB() throws IOException {
        group.b.broker.create();
        group.b.broker.start();
        TestGroup.gateway(group.b).want();
    }

    @Test
    void aClusteredStoreComesBeforeAnotherNodesLocalOneEvenBeforeTheLeaderIsKnown() throws IOException {
        group.elect(group.a);
        group.queue("both");
        try (Journal journal = stopB()) {
            new RemoteStoreRecords(journal)
                    .record(List.of(new Change("X", "both", true), new Change("X", "größe 1", true)));
        }
        startB();
        var early = new TestPublisher();
        group.b.router.attach(TestBroker.request("both", Caller.ANONYMOUS), early);
        assertThat(group.b.broker.whereIs("größe 1")).contains("is on node X");
        group.connect(group.b);

        eventually().until(() -> early.credit() > 0 || early.error != null);
        assertThat(early.error).isNull();
        assertThat(TestGroup.publisher(group.b, "größe 1").error.description()).contains("is on node X");
    }

    @Test
    void versionOneIsReadAndANewerOneIsRefused() throws IOException {
        byte[] body = "X old orders".getBytes(StandardCharsets.UTF_8);
        try (Journal journal = stopB()) {
            journal.commit(new Changes().put(15, 1, new byte[] {1}, body)).join();
        }
        startB();
        assertThat(group.b.broker.whereIs("old orders")).contains("is on node X");

        try (Journal journal = stopB()) {
            journal.commit(new Changes().put(15, 2, new byte[] {2}, body)).join();
        }
        assertThatThrownBy(group.b.broker::create).hasMessageContaining("format version 2");
    }
}
