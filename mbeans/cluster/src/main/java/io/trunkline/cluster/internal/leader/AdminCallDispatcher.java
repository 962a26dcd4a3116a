package io.trunkline.cluster.internal.leader;

import static io.trunkline.cluster.internal.wire.AdminMapping.fromProto;
import static io.trunkline.cluster.internal.wire.AdminMapping.toProto;
import static io.trunkline.cluster.internal.wire.ModelMapping.STORE_KINDS;
import static io.trunkline.peering.spi.codec.LinkMapping.each;

import com.google.protobuf.InvalidProtocolBufferException;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.cluster.AccessEntry;
import io.trunkline.broker.spi.cluster.SharedAccess;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.cluster.internal.protocol.ClusterRuntime;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.cluster.internal.wire.AdminMapping;
import io.trunkline.cluster.internal.wire.AdminProto.AdminRequest;
import io.trunkline.cluster.internal.wire.AdminProto.AdminResponse;
import io.trunkline.cluster.internal.wire.ModelMapping;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.peering.spi.codec.LinkMapping;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.function.Consumer;

/** Carries out the requests of {@code admin.proto} on the leader, on threads that may block. */
final class AdminCallDispatcher {
    private static final int THREADS = 8;

    private final StoreAdmin admin;
    private final SharedAccess access;
    private final Consumer<String> announceSettings;
    private final ExecutorService threads;
    /** One at a time, since showing and encoding a peek takes several times its size. */
    private final ExecutorService peeks;

    /** {@code announceSettings} gets the name of a request's store before the answer is sent, so that mirrors are current. */
    AdminCallDispatcher(
            StoreAdmin admin, SharedAccess access, Consumer<String> announceSettings, ClusterRuntime runtime) {
        threads = runtime.workers().apply("leader", THREADS);
        peeks = runtime.workers().apply("leader-peek", 1);
        this.admin = admin;
        this.access = access;
        this.announceSettings = announceSettings;
    }

    void dispatch(GatewayFrame.Call call, Consumer<GatewayFrame.Answer> reply) {
        try {
            AdminRequest request = AdminRequest.parseFrom(call.request());
            (request.hasPeek() || request.hasPeekAsText() ? peeks : threads)
                    .execute(() -> reply.accept(answer(call.call(), request)));
        } catch (InvalidProtocolBufferException e) {
            reply.accept(failure(call.call(), unreadable()));
        }
    }

    private GatewayFrame.Answer answer(long call, AdminRequest request) {
        try {
            var response = AdminResponse.newBuilder();
            List<Delivery> events = new ArrayList<>();
            carryOut(request, response, events);
            announceSettings.accept(request.getStore());
            return new GatewayFrame.Answer(call, response.build().toByteArray(), events, null, false, false);
        } catch (RuntimeException | OutOfMemoryError e) {
            return failure(call, e);
        }
    }

    /** Whole events travel beside the response, since encoding them in it would copy them. */
    private void carryOut(AdminRequest request, AdminResponse.Builder response, List<Delivery> events) {
        String store = request.getStore();
        switch (request.getOperationCase()) {
            case CREATE -> {
                var create = request.getCreate();
                admin.create(STORE_KINDS.fromProto(create.getKind()), store, fromProto(create.getSpec()));
            }
            case UPDATE -> admin.update(store, fromProto(request.getUpdate()));
            case ENSURE -> admin.ensure(ModelMapping.fromProto(request.getEnsure()));
            case DEFINE -> admin.define(ModelMapping.fromProto(request.getDefine()));
            case DELETE -> admin.delete(STORE_KINDS.fromProto(request.getDelete()), store);
            case PURGE -> {
                var range = request.getPurge();
                response.setPurged(admin.purge(store, range.getFirstId(), range.getLastId()));
            }
            case DELETE_KEY -> {
                var key = request.getDeleteKey();
                response.setChanged(admin.deleteKey(store, key.getKey(), key.getValue()));
            }
            case UNSUBSCRIBE ->
                admin.unsubscribe(store, LinkMapping.fromProto(request.getUnsubscribe()))
                        .ifPresent(refusal -> response.setRefusal(LinkMapping.toProto(refusal)));
            case SNAPSHOT ->
                response.setSnapshot(
                        toProto(admin.snapshot(store, request.getSnapshot().getDetailed())));
            case FIGURES_OF ->
                admin.figuresOf(request.getFiguresOf().getStoresList())
                        .forEach((name, figures) -> response.putFigures(name, toProto(figures)));
            case SUBSCRIPTION -> {
                var name = LinkMapping.fromProto(request.getSubscription());
                response.addSubscriptions(toProto(admin.subscription(store, name)));
            }
            case SUBSCRIPTIONS -> response.addAllSubscriptions(each(admin.subscriptions(), AdminMapping::toProto));
            case PEEK -> {
                var peek = request.getPeek();
                events.addAll(admin.peek(store, peek.getUser(), peek.getAfterId(), peek.getCount()));
            }
            case PEEK_AS_TEXT -> {
                var peek = request.getPeekAsText();
                response.addAllEvents(
                        each(admin.peekAsText(store, peek.getAfterId(), peek.getCount()), AdminMapping::toProto));
            }
            case VALUE -> {
                var key = request.getValue();
                response.addEvents(toProto(admin.value(store, key.getKey(), key.getValue())));
            }
            case SNOOP ->
                response.setSnooped(
                        toProto(admin.snoop(store, request.getSnoop().getPosition())));
            case CHANGE_ACCESS -> {
                var change = request.getChangeAccess();
                response.setChanged(access.change(change.getVersion(), entries(change)));
            }
            case ADOPT_ACCESS -> access.adopt(entries(request.getAdoptAccess()));
            case OPERATION_NOT_SET -> throw unreadable();
        }
    }

    private static List<AccessEntry> entries(AdminRequest.AccessEntries proto) {
        return each(proto.getEntriesList(), ModelMapping::fromProto);
    }

    private static IllegalStateException unreadable() {
        return new IllegalStateException("the leader does not know this request; run the same version on all nodes");
    }

    private static GatewayFrame.Answer failure(long call, Throwable cause) {
        return new GatewayFrame.Answer(
                call,
                new byte[0],
                List.of(),
                String.valueOf(cause.getMessage()),
                cause instanceof IllegalArgumentException,
                Answers.isUnknown(cause));
    }

    void close() {
        threads.shutdown();
        peeks.shutdown();
    }
}
