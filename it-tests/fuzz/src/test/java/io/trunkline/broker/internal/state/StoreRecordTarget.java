package io.trunkline.broker.internal.state;

import io.trunkline.broker.internal.format.DeliveryAttempts;
import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.model.Keying;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.fuzz.Target;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.message.Conventions;
import io.trunkline.messaging.spi.message.KeyValue;
import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.messaging.spi.selector.Selector;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The stores' entries in a journal. The input's length says whether they are read as clustered. A refusal must name the
 * store, and a second start must find the same stores.
 */
public final class StoreRecordTarget implements Target {
    @Override
    public List<byte[]> seeds() throws IOException {
        var keying = new Keying(List.of(new Keying.Key("id", 2)), false);
        StoreSettings channel = StoreSettings.defaults("prices", Kind.CHANNEL, false);
        var subscription = new SubscriptionSettings(
                new Attach.SubscriptionName("shop", "audit", true),
                false,
                Selector.parse("id > 0"),
                false,
                Set.of("ann"));
        return List.of(
                journalOf(
                        StoreSettings.defaults("jobs", Kind.QUEUE, false),
                        publish(Map.of(Conventions.SUBJECTS, "ann")),
                        new StoreRecord.Remember(new MessageToken(1, 2), new DeduplicationIndex.FirstCopy(1, 0), true),
                        new StoreRecord.Count(1, DeliveryAttempts.NONE.failed())),
                journalOf(
                        SettingsText.forUpdate(
                                        channel, Map.of("keys", keying.text(), "merge", keying.merge(), "capacity", 3))
                                .applyTo(channel),
                        new StoreRecord.Subscribe(1, subscription, 0),
                        publish(Map.of("id", 1)),
                        publish(Map.of("id", 2)),
                        new StoreRecord.CountFor(
                                1, 2, DeliveryAttempts.NONE.failed().suspected()),
                        new StoreRecord.Delete(List.of(KeyValue.of("1")), PublisherStamp.NODE)));
    }

    private static StoreRecord publish(Map<String, Object> properties) {
        return new StoreRecord.Publish(MessageContent.encode("text", properties, true, 0), 1_000, 0, true, "", null);
    }

    private static byte[] journalOf(StoreSettings settings, StoreRecord... records) throws IOException {
        var state = new StoreState(1, settings, true);
        var changes = new Changes();
        new StoreRecord.Define(settings).applyTo(state, changes);
        Stream.of(records).forEach(record -> record.applyTo(state, changes));
        state.finishBatch(changes);
        state.format.putConsumed(new long[] {1, 1}, changes);
        var journal = new MemoryJournal();
        journal.append(changes);
        return journal.toBytes();
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) throws IOException {
        MemoryJournal journal = MemoryJournal.of(input);
        boolean clustered = input.length % 2 == 0;
        List<StoreState> stores;
        try {
            stores = StoreRestorer.restoreAll(journal, clustered);
        } catch (IOException refused) {
            Target.check(String.valueOf(refused.getMessage()).contains("store "), "a refusal names the store");
            return false;
        }
        var rewritten = new Changes();
        stores.forEach(store -> store.format.putDefinition(store.settings(), rewritten));
        journal.append(rewritten);
        Target.check(
                summary(stores).equals(summary(StoreRestorer.restoreAll(journal, clustered))),
                "a second start finds the same stores");
        return !stores.isEmpty();
    }

    private static List<List<Object>> summary(List<StoreState> stores) {
        return stores.stream()
                .map(store -> List.<Object>of(store.settings(), store.depth()))
                .toList();
    }
}
