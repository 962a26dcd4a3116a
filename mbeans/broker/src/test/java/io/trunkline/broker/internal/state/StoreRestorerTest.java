package io.trunkline.broker.internal.state;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.internal.format.StoreFormat;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.messaging.spi.link.Attach;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Entries that pass the journal's checksums, and that no store would write. */
class StoreRestorerTest {
    private static final StoreFormat FORMAT = new StoreFormat(3);

    static Stream<Changes> nonsense() {
        byte[] none = StoreFormat.NOTHING;
        var farOff = new Changes();
        var name = new Attach.SubscriptionName("shop", "audit", true);
        FORMAT.putSubscription(Integer.MAX_VALUE, new SubscriptionSettings(name, false, null, false, Set.of()), farOff);
        byte[] priority77 = ByteBuffer.allocate(26).put(16, (byte) 77).array();
        return Stream.of(
                farOff,
                new Changes().put(FORMAT.eventSpace(), 1, priority77, none),
                new Changes().put(StoreFormat.DEFINITIONS, 3, none, new byte[] {StoreFormat.VERSION, 0}),
                new Changes().put(StoreFormat.DEFINITIONS, 3, none, new byte[] {StoreFormat.VERSION, 0, 0, 0, 0}),
                new Changes().put(FORMAT.eventSpace(), 1, new byte[5], none),
                new Changes().put(FORMAT.noteSpace(), StoreFormat.CONSUMED, none, new byte[9]),
                new Changes().put(FORMAT.subscriptionSpace(), 1, none, new byte[] {0, 0, 0, 0, 0, 0, -1, 0, 0, 0}));
    }

    @ParameterizedTest
    @MethodSource("nonsense")
    void aRecordThatMakesNoSenseNamesItsStoreAndTheWayOut(Changes nonsense, @TempDir Path directory)
            throws IOException {
        var changes = new Changes();
        FORMAT.putDefinition(StoreSettings.defaults("news", Kind.CHANNEL, false), changes);
        changes.addAll(nonsense);
        try (FileJournal journal = FileJournal.open(directory)) {
            journal.commit(changes).join();

            assertThatThrownBy(() -> StoreRestorer.restoreAll(journal, false))
                    .isInstanceOf(IOException.class)
                    .hasMessageContainingAll("store 3", "restore a backup");
        }
    }
}
