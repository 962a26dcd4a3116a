package io.trunkline.broker.internal.placement;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.journal.spi.Changes;
import io.trunkline.journal.spi.Journal;
import io.trunkline.journal.spi.file.FileJournal;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.security.spi.Caller;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CarriedSubscriptionRecordsTest {
    private static final Caller CALLER = Caller.inProcess("test");

    @TempDir
    Path data;

    private static SubscriptionSettings named(String name) {
        return new SubscriptionSettings(
                new Attach.SubscriptionName("shop", name, true),
                true,
                Selector.parse("price > 3"),
                true,
                Set.of("ann"));
    }

    @Test
    void aRestartBringsBackTheLatestOfEachNameAndTheOldestMakesRoom() throws IOException {
        try (Journal journal = FileJournal.open(data)) {
            var records = new CarriedSubscriptionRecords(journal, 3);
            Stream.of("moved", "oldest", "deleted")
                    .forEach(name -> records.put("news", named(name)).join());
            records.put("sport", named("moved")).join();
            records.remove(named("deleted").name()).join();
        }
        try (Journal journal = FileJournal.open(data)) {
            var records = new CarriedSubscriptionRecords(journal, 2);
            assertThat(records.find(named("deleted").name(), CALLER)).isEmpty();
            assertThat(records.find(named("oldest").name(), CALLER)).isPresent();
            records.put("news", named("newest")).join();

            assertThat(records.find(named("oldest").name(), CALLER)).isEmpty();
            Attach moved = records.find(named("moved").name(), CALLER).orElseThrow();
            assertThat(moved.address()).isEqualTo("sport");
            assertThat(moved.selector().text()).isEqualTo("price > 3");
            assertThat(moved.options()).containsOnly(Attach.Option.NO_LOCAL, Attach.Option.RESUMED);
            assertThat(moved.subscription().shared()).isTrue();
        }
    }

    @Test
    void aNewerVersionIsRefused() throws IOException {
        try (Journal journal = FileJournal.open(data)) {
            journal.commit(new Changes().put(CarriedSubscriptionRecords.SPACE, 1, new byte[] {2}, new byte[0]))
                    .join();

            assertThatThrownBy(() -> new CarriedSubscriptionRecords(journal))
                    .hasMessageContainingAll("format version 2", "use the release that wrote it");
        }
    }

    @Test
    void anEntryKeepsItsStoredBytes() throws IOException {
        // The channel, the client id, the name, shared and no-local, the selector, and the users.
        byte[] body = HexFormat.of()
                .parseHex("00046e657773" + "000473686f70" + "00056175646974" + "0101" + "000000097072696365203e2033"
                        + "000000010003616e6e");
        try (Journal journal = FileJournal.open(data)) {
            new CarriedSubscriptionRecords(journal).put("news", named("audit")).join();
        }
        try (Journal journal = FileJournal.open(data)) {
            List<String> heads = new ArrayList<>();
            journal.scan(
                    14, (id, head, bodyBytes) -> heads.add(id + ": " + head.get() + ", " + head.remaining() + " more"));

            assertThat(heads).containsExactly("1: 1, 0 more");
            assertThat(journal.read(14, new long[] {1}).join().get(0).orElseThrow())
                    .isEqualTo(body);
            assertThat(new CarriedSubscriptionRecords(journal)
                            .find(named("audit").name(), CALLER))
                    .isPresent();
        }
    }
}
