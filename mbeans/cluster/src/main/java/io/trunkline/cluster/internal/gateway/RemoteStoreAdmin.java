package io.trunkline.cluster.internal.gateway;

import static io.trunkline.cluster.internal.wire.AdminMapping.fromProto;
import static io.trunkline.cluster.internal.wire.AdminMapping.toProto;
import static io.trunkline.cluster.internal.wire.ModelMapping.STORE_KINDS;
import static io.trunkline.peering.spi.codec.LinkMapping.each;
import static java.util.stream.Collectors.toMap;

import io.trunkline.broker.StoreMXBean.EventInfo;
import io.trunkline.broker.StoreMXBean.SubscriptionInfo;
import io.trunkline.broker.StoresMXBean.Snooped;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.admin.StoreSnapshot;
import io.trunkline.broker.spi.admin.StoreSpec;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.cluster.internal.wire.AdminMapping;
import io.trunkline.cluster.internal.wire.AdminProto.AdminRequest;
import io.trunkline.cluster.internal.wire.AdminProto.AdminResponse;
import io.trunkline.cluster.internal.wire.ModelMapping;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.peering.spi.codec.LinkMapping;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Administers the clustered stores from any node. Each method is one request, which {@code AdminCallDispatcher} serves. */
record RemoteStoreAdmin(AdminCalls calls) implements StoreAdmin {
    private static AdminRequest.Builder about(String store) {
        return AdminRequest.newBuilder().setStore(store);
    }

    private static AdminRequest.KeyValue.Builder keyValue(String key, String value) {
        return AdminRequest.KeyValue.newBuilder().setKey(key).setValue(value);
    }

    private static AdminRequest.Peek.Builder range(long afterId, int count) {
        return AdminRequest.Peek.newBuilder().setAfterId(afterId).setCount(count);
    }

    @Override
    public void create(Kind kind, String name, StoreSpec spec) {
        var create = AdminRequest.Create.newBuilder()
                .setKind(STORE_KINDS.toProto(kind))
                .setSpec(toProto(spec));
        calls.change(about(name).setCreate(create));
    }

    @Override
    public void update(String name, StoreSpec spec) {
        calls.change(about(name).setUpdate(toProto(spec)));
    }

    @Override
    public void ensure(StoreSettings settings) {
        calls.change(about(settings.name()).setEnsure(ModelMapping.toProto(settings)));
    }

    @Override
    public void define(StoreSettings settings) {
        calls.change(about(settings.name()).setDefine(ModelMapping.toProto(settings)));
    }

    @Override
    public void delete(Kind kind, String name) {
        calls.change(about(name).setDelete(STORE_KINDS.toProto(kind)));
    }

    @Override
    public long purge(String name, long firstId, long lastId) {
        var purge = AdminRequest.Purge.newBuilder().setFirstId(firstId).setLastId(lastId);
        return calls.change(about(name).setPurge(purge)).getPurged();
    }

    @Override
    public boolean deleteKey(String channel, String key, String value) {
        return calls.change(about(channel).setDeleteKey(keyValue(key, value))).getChanged();
    }

    @Override
    public Optional<LinkError> unsubscribe(String channel, SubscriptionName name) {
        return Answers.await(unsubscribeAsync(channel, name));
    }

    /** For a link, which must not block its lane. */
    CompletableFuture<Optional<LinkError>> unsubscribeAsync(String channel, SubscriptionName name) {
        return calls.changeAsync(about(channel).setUnsubscribe(LinkMapping.toProto(name)))
                .thenApply(response -> Optional.of(response)
                        .filter(AdminResponse::hasRefusal)
                        .map(it -> LinkMapping.fromProto(it.getRefusal())));
    }

    @Override
    public StoreSnapshot snapshot(String name, boolean detailed) {
        var snapshot = AdminRequest.Snapshot.newBuilder().setDetailed(detailed);
        return fromProto(calls.read(about(name).setSnapshot(snapshot)).getSnapshot());
    }

    @Override
    public Map<String, StoreFigures> figuresOf(List<String> names) {
        var request = AdminRequest.newBuilder()
                .setFiguresOf(AdminRequest.FiguresOf.newBuilder().addAllStores(names));
        return calls.read(request).getFiguresMap().entrySet().stream()
                .collect(toMap(Map.Entry::getKey, it -> fromProto(it.getValue())));
    }

    @Override
    public SubscriptionInfo subscription(String channel, SubscriptionName name) {
        var request = about(channel).setSubscription(LinkMapping.toProto(name));
        return fromProto(calls.read(request).getSubscriptions(0));
    }

    @Override
    public List<SubscriptionInfo> subscriptions() {
        var request = AdminRequest.newBuilder().setSubscriptions(AdminRequest.Subscriptions.getDefaultInstance());
        return each(calls.read(request).getSubscriptionsList(), AdminMapping::fromProto);
    }

    @Override
    public List<Delivery> peek(String name, String user, long afterId, int count) {
        return calls.readEvents(about(name).setPeek(range(afterId, count).setUser(user)));
    }

    @Override
    public List<EventInfo> peekAsText(String name, long afterId, int count) {
        var request = about(name).setPeekAsText(range(afterId, count));
        return each(calls.read(request).getEventsList(), AdminMapping::fromProto);
    }

    @Override
    public EventInfo value(String channel, String key, String value) {
        return fromProto(
                calls.read(about(channel).setValue(keyValue(key, value))).getEvents(0));
    }

    @Override
    public Snooped snoop(String name, long position) {
        var snoop = AdminRequest.Snoop.newBuilder().setPosition(position);
        return fromProto(calls.read(about(name).setSnoop(snoop)).getSnooped());
    }
}
