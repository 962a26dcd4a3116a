package io.trunkline.broker.internal.jmx;

import io.trunkline.broker.StoreMXBean;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.admin.StoreSnapshot;
import io.trunkline.broker.spi.admin.StoreSpec;
import io.trunkline.broker.spi.cluster.LeaderStatus;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import javax.management.DynamicMBean;
import org.jspecify.annotations.Nullable;

/**
 * A local or clustered store as its MBean. It knows the settings without asking, so they can be read while there is no
 * leader.
 *
 * @param cluster null for a local store
 * @param taken the snapshot that answers for all figures; null if each takes its own
 */
record ManagedStore(
        StoreAdmin admin,
        Supplier<StoreSettings> settings,
        @Nullable LeaderStatus cluster,
        @Nullable Supplier<StoreSnapshot> taken)
        implements StoreMXBean {
    static DynamicMBean mbean(StoreAdmin admin, Supplier<StoreSettings> settings, @Nullable LeaderStatus cluster) {
        var live = new ManagedStore(admin, settings, cluster, null);
        return new SnapshotMBean<>(live, StoreMXBean.class, live::withSnapshotFor);
    }

    private StoreMXBean withSnapshotFor(List<String> attributes) {
        boolean detailed = attributes.contains("Diagnosis") || attributes.contains("SubscriptionDetails");
        return new ManagedStore(admin, settings, cluster, SnapshotMBean.readOnce(() -> snapshot(detailed)));
    }

    private StoreSnapshot snapshot(boolean detailed) {
        return taken == null ? admin.snapshot(getName(), detailed) : taken.get();
    }

    private StoreFigures figures() {
        return snapshot(false).figures();
    }

    @Override
    public String getName() {
        return settings.get().name();
    }

    @Override
    public String getType() {
        return StoreSettings.word(settings.get().type());
    }

    @Override
    public long getTtlMillis() {
        return settings.get().ttlMillis();
    }

    @Override
    public long getCapacity() {
        return settings.get().capacity();
    }

    @Override
    public long getMaxBytes() {
        return settings.get().maxBytes();
    }

    @Override
    public String getRedeliveryDelay() {
        return settings.get().redeliveryDelay().text();
    }

    @Override
    public String getWhenFull() {
        return StoreSettings.word(settings.get().whenFull());
    }

    @Override
    public String getDeadStore() {
        return settings.get().effectiveDeadStore().orElse("");
    }

    @Override
    public int getDeliveryLimit() {
        return settings.get().deliveryLimit();
    }

    @Override
    public boolean isAutoCreated() {
        return settings.get().autoCreated();
    }

    @Override
    public String getKeys() {
        return settings.get().keying().text();
    }

    @Override
    public boolean isMerge() {
        return settings.get().keying().merge();
    }

    @Override
    public void setTtlMillis(long millis) {
        admin.update(getName(), StoreSpec.ofTtlMillis(millis));
    }

    @Override
    public void setCapacity(long events) {
        admin.update(getName(), StoreSpec.ofCapacity(events));
    }

    @Override
    public boolean isClustered() {
        return cluster != null;
    }

    @Override
    public String getLeader() {
        return cluster == null ? "" : cluster.leader();
    }

    @Override
    public long getRepeated() {
        return figures().repeated();
    }

    @Override
    public long getDepth() {
        return figures().depth();
    }

    @Override
    public long getStoredBytes() {
        return figures().contentBytes();
    }

    @Override
    public long getMemoryBytes() {
        return figures().heapBytes();
    }

    @Override
    public long getFirstEventId() {
        return figures().firstEventId();
    }

    @Override
    public long getLastEventId() {
        return figures().lastEventId();
    }

    @Override
    public long getPublished() {
        return figures().published();
    }

    @Override
    public long getRefused() {
        return figures().refused();
    }

    @Override
    public long getDelivered() {
        return figures().delivered();
    }

    @Override
    public double getPublishRate() {
        return figures().publishedPerSecond();
    }

    @Override
    public double getDeliveryRate() {
        return figures().deliveredPerSecond();
    }

    @Override
    public Map<String, Long> getLostEvents() {
        return byReason(figures().lost());
    }

    @Override
    public Map<String, Long> getDroppedEvents() {
        return byReason(figures().dropped());
    }

    private static Map<String, Long> byReason(Map<Loss, Long> counts) {
        Map<String, Long> byWord = new TreeMap<>();
        counts.forEach((loss, count) -> byWord.put(StoreSettings.word(loss), count));
        return byWord;
    }

    @Override
    public long getDeadEventsWaiting() {
        return figures().deadWaiting();
    }

    @Override
    public long getDurableInMemory() {
        return figures().durableInMemory();
    }

    @Override
    public long getDeadEventsStored() {
        return figures().deadStored();
    }

    @Override
    public long getDeadEventsDropped() {
        return figures().deadDropped();
    }

    @Override
    public int getPublishers() {
        return figures().publishers();
    }

    @Override
    public int getConsumers() {
        return figures().consumers().size();
    }

    @Override
    public List<ConsumerInfo> getConsumerDetails() {
        return figures().consumers().stream()
                .map(it -> new ConsumerInfo(it.client(), it.credit(), it.unsettled(), it.delivered(), it.backlog()))
                .toList();
    }

    @Override
    public long purge() {
        return purge(1, Long.MAX_VALUE);
    }

    @Override
    public long purge(long firstId, long lastId) {
        return admin.purge(getName(), firstId, lastId);
    }

    @Override
    public List<EventInfo> peek(int count) {
        return peek(0, count);
    }

    @Override
    public List<EventInfo> peek(long afterId, int count) {
        return admin.peekAsText(getName(), afterId, count);
    }

    @Override
    public long getLiveKeys() {
        return figures().liveKeys();
    }

    @Override
    public int getSubscriptions() {
        return figures().subscriptions();
    }

    @Override
    public List<SubscriptionInfo> getSubscriptionDetails() {
        return snapshot(true).subscriptions();
    }

    @Override
    public EventInfo value(String value) {
        return value("", value);
    }

    @Override
    public EventInfo value(String key, String value) {
        return admin.value(getName(), key, value);
    }

    @Override
    public boolean deleteKey(String value) {
        return deleteKey("", value);
    }

    @Override
    public boolean deleteKey(String key, String value) {
        return admin.deleteKey(getName(), key, value);
    }

    @Override
    public String diagnose() {
        return getDiagnosis();
    }

    @Override
    public String getDiagnosis() {
        try {
            return withoutLeader().orElseGet(() -> snapshot(true).diagnosis());
        } catch (IllegalStateException e) {
            return withoutLeader().orElseThrow(() -> e);
        }
    }

    private Optional<String> withoutLeader() {
        return Optional.ofNullable(cluster)
                .map(LeaderStatus::problem)
                .filter(problem -> !problem.isEmpty())
                .map(problem ->
                        settings.get().label() + " accepts and delivers nothing through this node, because " + problem);
    }
}
