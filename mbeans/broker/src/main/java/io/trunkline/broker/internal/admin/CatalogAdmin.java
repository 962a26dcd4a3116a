package io.trunkline.broker.internal.admin;

import io.trunkline.broker.StoreMXBean.EventInfo;
import io.trunkline.broker.StoreMXBean.SubscriptionInfo;
import io.trunkline.broker.StoresMXBean.Snooped;
import io.trunkline.broker.internal.catalog.StoreCatalog;
import io.trunkline.broker.internal.store.StoreInspection;
import io.trunkline.broker.internal.store.subscription.ChannelSubscriptions;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.admin.StoreSnapshot;
import io.trunkline.broker.spi.admin.StoreSpec;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;

/** Administers a catalog of this JVM. */
public final class CatalogAdmin implements StoreAdmin {
    private static final PublisherStamp OPERATOR = new PublisherStamp(Caller.ADMIN);

    private final StoreCatalog catalog;
    private final Snoops snoops = new Snoops();

    public CatalogAdmin(StoreCatalog catalog) {
        this.catalog = catalog;
    }

    private StoreInspection inspect(String name) {
        return new StoreInspection(catalog.get(name));
    }

    @Override
    public void create(Kind kind, String name, StoreSpec spec) {
        catalog.create(spec.applyToDefaults(kind, name));
    }

    @Override
    public void update(String name, StoreSpec spec) {
        catalog.update(name, spec::applyTo);
    }

    @Override
    public void ensure(StoreSettings settings) {
        catalog.findOrCreate(settings);
    }

    @Override
    public void define(StoreSettings settings) {
        catalog.define(settings);
    }

    @Override
    public void delete(Kind kind, String name) {
        catalog.delete(kind, name);
    }

    @Override
    public long purge(String name, long firstId, long lastId) {
        if (firstId > lastId) {
            throw new IllegalArgumentException(
                    "the range from " + firstId + " to " + lastId + " is empty; give the lower id first");
        }
        return Answers.await(catalog.get(name).purge(firstId, lastId));
    }

    @Override
    public boolean deleteKey(String channel, String key, String value) {
        return Answers.await(inspect(channel).keys().deleteKey(key, value, OPERATOR));
    }

    @Override
    public Optional<LinkError> unsubscribe(String channel, SubscriptionName name) {
        return catalog.find(channel).flatMap(it -> Answers.await(it.subscriptions.unsubscribe(name)));
    }

    @Override
    public StoreSnapshot snapshot(String name, boolean detailed) {
        if (!detailed) {
            return new StoreSnapshot(Answers.await(catalog.get(name).figures()), "", List.of());
        }
        StoreInspection.Report report = Answers.await(inspect(name).report());
        return new StoreSnapshot(report.figures(), report.diagnosis(), describe(name, report.subscriptions()));
    }

    @Override
    public Map<String, StoreFigures> figuresOf(List<String> names) {
        Map<String, StoreFigures> figures = new ConcurrentSkipListMap<>();
        Answers.await(CompletableFuture.allOf(names.stream()
                .flatMap(name -> catalog.find(name).stream())
                .map(store -> store.figures()
                        .thenAccept(it -> figures.put(store.settings().name(), it))
                        .exceptionally(deleted -> null))
                .toArray(CompletableFuture<?>[]::new)));
        return figures;
    }

    @Override
    public SubscriptionInfo subscription(String channel, SubscriptionName name) {
        return describe(
                channel, Answers.await(catalog.get(channel).subscriptions.figures(name)));
    }

    @Override
    public List<SubscriptionInfo> subscriptions() {
        return catalog.all().stream()
                .filter(store -> !store.settings().isQueue())
                .map(channel -> channel.subscriptions
                        .figures()
                        .exceptionally(deleted -> List.of())
                        .thenApply(all -> describe(channel.settings().name(), all)))
                .toList()
                .stream()
                .flatMap(rows -> Answers.await(rows).stream())
                .toList();
    }

    private static List<SubscriptionInfo> describe(String channel, List<ChannelSubscriptions.Figures> subscriptions) {
        return subscriptions.stream().map(it -> describe(channel, it)).toList();
    }

    private static SubscriptionInfo describe(String channel, ChannelSubscriptions.Figures figures) {
        SubscriptionSettings settings = figures.settings();
        return new SubscriptionInfo(
                channel,
                settings.name().name(),
                settings.name().container(),
                settings.name().durable(),
                settings.shared(),
                settings.selectorText(),
                settings.noLocal(),
                figures.backlog(),
                figures.consumers().size());
    }

    @Override
    public List<Delivery> peek(String name, String user, long afterId, int count) {
        StoreInspection.checkPeekCount(count);
        return Answers.await(inspect(name).peek(user, afterId, count));
    }

    @Override
    public List<EventInfo> peekAsText(String name, long afterId, int count) {
        return peek(name, Caller.ADMIN, afterId, count).stream()
                .map(EventText::describe)
                .toList();
    }

    @Override
    public EventInfo value(String channel, String key, String value) {
        return EventText.describe(Answers.await(inspect(channel).keys().value(key, value)));
    }

    @Override
    public Snooped snoop(String name, long position) {
        return snoops.read(catalog.get(name), position);
    }
}
