package io.trunkline.broker.internal.jmx;

import io.trunkline.broker.StoreMXBean.SubscriptionInfo;
import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.model.LinkFigures;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The figures of every store, local or clustered, for the metrics and the alarms. */
record StoreMetrics(AllStores stores) implements StoreMetricsMXBean {
    record Reading(StoreSettings settings, StoreFigures figures) {}

    /** Every store that answers. */
    List<Reading> read() {
        List<StoreSettings> all = stores.all().toList();
        Map<String, StoreFigures> figures =
                stores.figuresOf(all.stream().map(StoreSettings::name).toList());
        return all.stream()
                .flatMap(store -> Stream.ofNullable(figures.get(store.name())).map(it -> new Reading(store, it)))
                .toList();
    }

    @Override
    public List<StoreRow> readStores() {
        return read().stream()
                .map(reading -> row(reading.settings(), reading.figures()))
                .toList();
    }

    @Override
    public List<SubscriptionRow> readSubscriptions() {
        return Stream.concat(
                        stores.localAdmin().subscriptions().stream(),
                        stores.fromLeader(StoreAdmin::subscriptions, List.<SubscriptionInfo>of()).stream()
                                .filter(it -> stores.isClustered(it.channel())))
                .map(it -> new SubscriptionRow(it.channel(), it.clientId(), it.name(), it.durable(), it.backlog()))
                .toList();
    }

    private static StoreRow row(StoreSettings settings, StoreFigures figures) {
        List<LinkFigures> consumers = figures.consumers();
        return new StoreRow(
                settings.name(),
                StoreSettings.word(settings.kind()),
                figures.depth(),
                settings.capacity(),
                figures.contentBytes(),
                figures.heapBytes(),
                figures.published(),
                figures.refused(),
                figures.delivered(),
                figures.lost().values().stream().mapToLong(Long::longValue).sum(),
                figures.deadDropped(),
                figures.publishers(),
                consumers.size(),
                consumers.isEmpty() ? 0 : consumers.get(0).backlog());
    }
}
