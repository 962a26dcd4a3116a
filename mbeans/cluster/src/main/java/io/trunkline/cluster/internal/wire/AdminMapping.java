package io.trunkline.cluster.internal.wire;

import static io.trunkline.cluster.internal.wire.ModelMapping.STORE_TYPES;
import static io.trunkline.cluster.internal.wire.ModelMapping.WHEN_FULL;
import static io.trunkline.peering.spi.codec.LinkMapping.each;
import static java.util.Optional.ofNullable;
import static java.util.stream.Collectors.toUnmodifiableMap;

import io.trunkline.broker.StoreMXBean.EventInfo;
import io.trunkline.broker.StoreMXBean.SubscriptionInfo;
import io.trunkline.broker.StoresMXBean.Snooped;
import io.trunkline.broker.spi.admin.Placement;
import io.trunkline.broker.spi.admin.StoreSnapshot;
import io.trunkline.broker.spi.admin.StoreSpec;
import io.trunkline.broker.spi.model.LinkFigures;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.broker.spi.model.RedeliveryDelay;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.cluster.internal.wire.AdminProto.StoreFigures.LossCount;
import io.trunkline.peering.spi.codec.EnumMapping;
import java.util.List;
import java.util.Map;

/** Converts the values of {@code admin.proto}. Each {@code fromProto} throws {@link IllegalArgumentException} for bad ones. */
public final class AdminMapping {
    private static final EnumMapping<Loss, AdminProto.StoreFigures.Loss> LOSSES =
            new EnumMapping<>(Loss.class, loss -> switch (loss) {
                case EXPIRED -> AdminProto.StoreFigures.Loss.EXPIRED;
                case CAPACITY -> AdminProto.StoreFigures.Loss.CAPACITY;
                case REJECTED -> AdminProto.StoreFigures.Loss.REJECTED;
                case DELIVERY_LIMIT -> AdminProto.StoreFigures.Loss.DELIVERY_LIMIT;
                case NO_CONSUMER -> AdminProto.StoreFigures.Loss.NO_CONSUMER;
                case REMOVED -> AdminProto.StoreFigures.Loss.REMOVED;
                case DAMAGED -> AdminProto.StoreFigures.Loss.DAMAGED;
            });

    private AdminMapping() {}

    /** Without the placement, which has had its effect by then. */
    public static AdminProto.StoreSpec toProto(StoreSpec spec) {
        var proto = AdminProto.StoreSpec.newBuilder();
        ofNullable(spec.type()).map(STORE_TYPES::toProto).ifPresent(proto::setType);
        ofNullable(spec.ttlMillis()).ifPresent(proto::setTtlMillis);
        ofNullable(spec.capacity()).ifPresent(proto::setCapacity);
        ofNullable(spec.maxBytes()).ifPresent(proto::setMaxBytes);
        ofNullable(spec.whenFull()).map(WHEN_FULL::toProto).ifPresent(proto::setWhenFull);
        ofNullable(spec.deadStore()).ifPresent(proto::setDeadStore);
        ofNullable(spec.deliveryLimit()).ifPresent(proto::setDeliveryLimit);
        ofNullable(spec.redeliveryDelay())
                .ifPresent(delay -> proto.setRedeliveryDelay(AdminProto.StoreSpec.RedeliveryDelay.newBuilder()
                        .setMinMillis(delay.minMillis())
                        .setMaxMillis(delay.maxMillis())));
        ofNullable(spec.keys())
                .ifPresent(keys -> proto.setKeys(
                        AdminProto.StoreSpec.Keys.newBuilder().addAllKeys(each(keys, ModelMapping::toProto))));
        ofNullable(spec.merge()).ifPresent(proto::setMerge);
        return proto.build();
    }

    public static StoreSpec fromProto(AdminProto.StoreSpec proto) {
        var delay = proto.getRedeliveryDelay();
        return new StoreSpec(
                proto.hasType() ? STORE_TYPES.fromProto(proto.getType()) : null,
                proto.hasTtlMillis() ? proto.getTtlMillis() : null,
                proto.hasCapacity() ? proto.getCapacity() : null,
                proto.hasMaxBytes() ? proto.getMaxBytes() : null,
                proto.hasWhenFull() ? WHEN_FULL.fromProto(proto.getWhenFull()) : null,
                proto.hasDeadStore() ? proto.getDeadStore() : null,
                proto.hasDeliveryLimit() ? proto.getDeliveryLimit() : null,
                proto.hasRedeliveryDelay() ? new RedeliveryDelay(delay.getMinMillis(), delay.getMaxMillis()) : null,
                proto.hasKeys() ? each(proto.getKeys().getKeysList(), ModelMapping::fromProto) : null,
                proto.hasMerge() ? proto.getMerge() : null,
                Placement.UNSTATED);
    }

    public static AdminProto.StoreSnapshot toProto(StoreSnapshot snapshot) {
        return AdminProto.StoreSnapshot.newBuilder()
                .setFigures(toProto(snapshot.figures()))
                .setDiagnosis(snapshot.diagnosis())
                .addAllSubscriptions(each(snapshot.subscriptions(), AdminMapping::toProto))
                .build();
    }

    public static StoreSnapshot fromProto(AdminProto.StoreSnapshot proto) {
        return new StoreSnapshot(
                fromProto(proto.getFigures()),
                proto.getDiagnosis(),
                each(proto.getSubscriptionsList(), AdminMapping::fromProto));
    }

    public static AdminProto.StoreFigures toProto(StoreFigures figures) {
        return AdminProto.StoreFigures.newBuilder()
                .setDepth(figures.depth())
                .setContentBytes(figures.contentBytes())
                .setHeapBytes(figures.heapBytes())
                .setFirstEventId(figures.firstEventId())
                .setLastEventId(figures.lastEventId())
                .setPublished(figures.published())
                .setRefused(figures.refused())
                .setRepeatedMessages(figures.repeated())
                .setDelivered(figures.delivered())
                .setPublishedPerSecond(figures.publishedPerSecond())
                .setDeliveredPerSecond(figures.deliveredPerSecond())
                .addAllLost(toLossCounts(figures.lost()))
                .setDeadStored(figures.deadStored())
                .addAllDropped(toLossCounts(figures.dropped()))
                .setDeadWaiting(figures.deadWaiting())
                .setDamage(figures.damage())
                .setDurableInMemory(figures.durableInMemory())
                .setOverflows(figures.overflows())
                .setLiveKeys(figures.liveKeys())
                .setSubscriptions(figures.subscriptions())
                .setPublishers(figures.publishers())
                .setWaiting(figures.waiting())
                .addAllSubscribers(each(figures.subscribers(), AdminMapping::toProto))
                .build();
    }

    public static StoreFigures fromProto(AdminProto.StoreFigures proto) {
        return new StoreFigures(
                proto.getDepth(),
                proto.getContentBytes(),
                proto.getHeapBytes(),
                proto.getFirstEventId(),
                proto.getLastEventId(),
                proto.getPublished(),
                proto.getRefused(),
                proto.getRepeatedMessages(),
                proto.getDelivered(),
                proto.getPublishedPerSecond(),
                proto.getDeliveredPerSecond(),
                fromLossCounts(proto.getLostList()),
                proto.getDeadStored(),
                fromLossCounts(proto.getDroppedList()),
                proto.getDeadWaiting(),
                proto.getDamage(),
                proto.getDurableInMemory(),
                proto.getOverflows(),
                proto.getLiveKeys(),
                proto.getSubscriptions(),
                proto.getPublishers(),
                proto.getWaiting(),
                each(proto.getSubscribersList(), AdminMapping::fromProto));
    }

    private static List<LossCount> toLossCounts(Map<Loss, Long> counts) {
        return each(List.copyOf(counts.entrySet()), count -> LossCount.newBuilder()
                .setReason(LOSSES.toProto(count.getKey()))
                .setEvents(count.getValue())
                .build());
    }

    private static Map<Loss, Long> fromLossCounts(List<LossCount> counts) {
        return counts.stream()
                .collect(toUnmodifiableMap(it -> LOSSES.fromProto(it.getReason()), LossCount::getEvents, Long::sum));
    }

    private static AdminProto.StoreFigures.Link toProto(LinkFigures link) {
        return AdminProto.StoreFigures.Link.newBuilder()
                .setClient(link.client())
                .setBrowser(link.browser())
                .setCredit(link.credit())
                .setUnsettled(link.unsettled())
                .setDelivered(link.delivered())
                .setBacklog(link.backlog())
                .setHindrance(link.hindrance())
                .build();
    }

    private static LinkFigures fromProto(AdminProto.StoreFigures.Link proto) {
        return new LinkFigures(
                proto.getClient(),
                proto.getBrowser(),
                proto.getCredit(),
                proto.getUnsettled(),
                proto.getDelivered(),
                proto.getBacklog(),
                proto.getHindrance());
    }

    public static AdminProto.SubscriptionInfo toProto(SubscriptionInfo subscription) {
        return AdminProto.SubscriptionInfo.newBuilder()
                .setChannel(subscription.channel())
                .setName(subscription.name())
                .setClientId(subscription.clientId())
                .setDurable(subscription.durable())
                .setShared(subscription.shared())
                .setSelector(subscription.selector())
                .setNoLocal(subscription.noLocal())
                .setBacklog(subscription.backlog())
                .setConsumers(subscription.consumers())
                .build();
    }

    public static SubscriptionInfo fromProto(AdminProto.SubscriptionInfo proto) {
        return new SubscriptionInfo(
                proto.getChannel(),
                proto.getName(),
                proto.getClientId(),
                proto.getDurable(),
                proto.getShared(),
                proto.getSelector(),
                proto.getNoLocal(),
                proto.getBacklog(),
                proto.getConsumers());
    }

    public static AdminProto.EventInfo toProto(EventInfo event) {
        return AdminProto.EventInfo.newBuilder()
                .setId(event.id())
                .setStoredAt(event.storedAt())
                .setSizeBytes(event.bytes())
                .setDeliveryCount(event.deliveryCount())
                .setBody(event.body())
                .putAllProperties(event.properties())
                .putAllAnnotations(event.annotations())
                .build();
    }

    public static EventInfo fromProto(AdminProto.EventInfo proto) {
        return new EventInfo(
                proto.getId(),
                proto.getStoredAt(),
                proto.getSizeBytes(),
                proto.getDeliveryCount(),
                proto.getBody(),
                proto.getPropertiesMap(),
                proto.getAnnotationsMap());
    }

    public static AdminProto.Snooped toProto(Snooped snooped) {
        return AdminProto.Snooped.newBuilder()
                .setPosition(snooped.position())
                .setMissed(snooped.missed())
                .addAllEvents(each(snooped.events(), AdminMapping::toProto))
                .build();
    }

    public static Snooped fromProto(AdminProto.Snooped proto) {
        return new Snooped(
                proto.getPosition(), proto.getMissed(), each(proto.getEventsList(), AdminMapping::fromProto));
    }
}
