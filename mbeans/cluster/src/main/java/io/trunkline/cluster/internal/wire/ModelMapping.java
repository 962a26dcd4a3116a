package io.trunkline.cluster.internal.wire;

import com.google.protobuf.UnsafeByteOperations;
import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.broker.spi.model.Keying;
import io.trunkline.broker.spi.model.RedeliveryDelay;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.peering.spi.codec.EnumMapping;
import io.trunkline.peering.spi.codec.LinkMapping;
import java.util.Optional;
import java.util.Set;

/** Converts the messages of {@code model.proto}. Each {@code fromProto} throws {@link IllegalArgumentException} for bad values. */
public final class ModelMapping {
    public static final EnumMapping<StoreSettings.Kind, ModelProto.StoreKind> STORE_KINDS =
            new EnumMapping<>(StoreSettings.Kind.class, kind -> switch (kind) {
                case CHANNEL -> ModelProto.StoreKind.CHANNEL;
                case QUEUE -> ModelProto.StoreKind.QUEUE;
            });

    public static final EnumMapping<StoreSettings.StoreType, ModelProto.StoreSettings.Type> STORE_TYPES =
            new EnumMapping<>(StoreSettings.StoreType.class, type -> switch (type) {
                case TRANSIENT -> ModelProto.StoreSettings.Type.TRANSIENT;
                case SIMPLE -> ModelProto.StoreSettings.Type.SIMPLE;
                case RELIABLE -> ModelProto.StoreSettings.Type.RELIABLE;
                case PERSISTENT -> ModelProto.StoreSettings.Type.PERSISTENT;
                case MIXED -> ModelProto.StoreSettings.Type.MIXED;
            });

    public static final EnumMapping<StoreSettings.WhenFull, ModelProto.StoreSettings.WhenFull> WHEN_FULL =
            new EnumMapping<>(StoreSettings.WhenFull.class, whenFull -> switch (whenFull) {
                case DROP_OLDEST -> ModelProto.StoreSettings.WhenFull.DROP_OLDEST;
                case BLOCK -> ModelProto.StoreSettings.WhenFull.BLOCK;
                case REJECT -> ModelProto.StoreSettings.WhenFull.REJECT;
            });

    private ModelMapping() {}

    /** Converts the elements of a repeated field, in either direction. */
    public static ModelProto.StoreSettings toProto(StoreSettings settings) {
        var proto = ModelProto.StoreSettings.newBuilder()
                .setName(settings.name())
                .setKind(STORE_KINDS.toProto(settings.kind()))
                .setType(STORE_TYPES.toProto(settings.type()))
                .setTtlMillis(settings.ttlMillis())
                .setCapacity(settings.capacity())
                .setMaxBytes(settings.maxBytes())
                .setWhenFull(WHEN_FULL.toProto(settings.whenFull()))
                .setDeadStore(settings.deadStore())
                .setDeliveryLimit(settings.deliveryLimit())
                .setMinRedeliveryMillis(settings.redeliveryDelay().minMillis())
                .setMaxRedeliveryMillis(settings.redeliveryDelay().maxMillis())
                .setAutoCreated(settings.autoCreated())
                .setMerge(settings.keying().merge());
        proto.addAllKeys(LinkMapping.each(settings.keying().keys(), ModelMapping::toProto));
        Optional.ofNullable(settings.owner()).ifPresent(proto::setOwner);
        return proto.build();
    }

    public static StoreSettings fromProto(ModelProto.StoreSettings proto) {
        return new StoreSettings(
                proto.getName(),
                STORE_KINDS.fromProto(proto.getKind()),
                STORE_TYPES.fromProto(proto.getType()),
                proto.getTtlMillis(),
                proto.getCapacity(),
                proto.getMaxBytes(),
                WHEN_FULL.fromProto(proto.getWhenFull()),
                proto.getDeadStore(),
                proto.getDeliveryLimit(),
                new RedeliveryDelay(proto.getMinRedeliveryMillis(), proto.getMaxRedeliveryMillis()),
                proto.getAutoCreated(),
                new Keying(LinkMapping.each(proto.getKeysList(), ModelMapping::fromProto), proto.getMerge()),
                proto.hasOwner() ? proto.getOwner() : null);
    }

    static ModelProto.StoreSettings.Key toProto(Keying.Key key) {
        return ModelProto.StoreSettings.Key.newBuilder()
                .setName(key.name())
                .setDepth(key.depth())
                .build();
    }

    static Keying.Key fromProto(ModelProto.StoreSettings.Key proto) {
        return new Keying.Key(proto.getName(), proto.getDepth());
    }

    public static ModelProto.SubscriptionSettings toProto(SubscriptionSettings settings) {
        var proto = ModelProto.SubscriptionSettings.newBuilder()
                .setName(LinkMapping.toProto(settings.name()))
                .setShared(settings.shared())
                .setNoLocal(settings.noLocal())
                .addAllUsers(settings.users().stream().sorted().toList());
        Optional.ofNullable(settings.selector()).map(Selector::text).ifPresent(proto::setSelector);
        return proto.build();
    }

    public static SubscriptionSettings fromProto(ModelProto.SubscriptionSettings proto) {
        return new SubscriptionSettings(
                LinkMapping.fromProto(proto.getName()),
                proto.getShared(),
                proto.hasSelector() ? Selector.parse(proto.getSelector()) : null,
                proto.getNoLocal(),
                Set.copyOf(proto.getUsersList()));
    }

    public static ModelProto.AccessEntry toProto(AccessEntry entry) {
        var proto = ModelProto.AccessEntry.newBuilder().setSpace(entry.space()).setId(entry.id());
        Optional.ofNullable(entry.body()).map(UnsafeByteOperations::unsafeWrap).ifPresent(proto::setBody);
        return proto.build();
    }

    public static AccessEntry fromProto(ModelProto.AccessEntry proto) {
        return new AccessEntry(
                proto.getSpace(),
                proto.getId(),
                proto.hasBody() ? proto.getBody().toByteArray() : null);
    }
}
