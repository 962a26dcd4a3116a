package io.trunkline.cluster.internal.wire;

import static java.util.Map.entry;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.MessageLite;
import io.trunkline.broker.StoreMXBean.EventInfo;
import io.trunkline.broker.StoreMXBean.SubscriptionInfo;
import io.trunkline.broker.StoresMXBean.Snooped;
import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.admin.StoreSnapshot;
import io.trunkline.broker.spi.admin.StoreSpec;
import io.trunkline.broker.spi.model.LinkFigures;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.cluster.internal.wire.AdminProto.AdminRequest;
import io.trunkline.peering.spi.codec.LinkProto;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Neighbouring fields have different values here, so that a field that is lost or swapped shows. */
class AdminMappingTest {
    private static final Map<String, Object> ALL_SETTINGS = Map.ofEntries(
            entry("type", "persistent"),
            entry("ttl", 1),
            entry("capacity", 2),
            entry("maxBytes", 3),
            entry("whenFull", "reject"),
            entry("deadStore", "none"),
            entry("deliveryLimit", 4),
            entry("redeliveryDelay", "5:6"),
            entry("keys", "id:7,region"),
            entry("merge", true));
    private static final EventInfo EVENT =
            new EventInfo(3, "2027-01-01T00:00:00Z", 4, 5, "thé", Map.of("id", "x"), Map.of("x-opt", "y"));
    private static final Snooped SNOOPED = new Snooped(1, 2, List.of(EVENT));

    private static StoreSpec spec(Map<String, Object> given) {
        return SettingsText.forCreate(Kind.CHANNEL, "prices", given);
    }

    private static StoreSnapshot snapshot() {
        Map<Loss, Long> lost = new EnumMap<>(Loss.class);
        List.of(
                        Loss.EXPIRED,
                        Loss.CAPACITY,
                        Loss.REJECTED,
                        Loss.DELIVERY_LIMIT,
                        Loss.NO_CONSUMER,
                        Loss.REMOVED,
                        Loss.DAMAGED)
                .forEach(loss -> lost.put(loss, 50L + lost.size()));
        var link = new LinkFigures("shop", true, 31, 32, 33, 34, "gives no credit");
        var figures = new StoreFigures(
                1,
                2,
                3,
                4,
                5,
                6,
                7,
                8,
                9,
                10.5,
                11.5,
                lost,
                14,
                Map.of(Loss.REJECTED, 15L),
                16,
                "event 3 is damaged",
                17,
                18,
                19,
                20,
                21,
                22,
                List.of(link));
        return new StoreSnapshot(
                figures,
                "It is full.",
                List.of(
                        new SubscriptionInfo("prices", "audit", "shop", true, false, "id = 1", false, 41, 42),
                        new SubscriptionInfo("prices", "desk", "", false, false, "", true, 43, 44),
                        new SubscriptionInfo("prices", "pool", "", false, true, "", false, 45, 46)));
    }

    @Test
    void aSpecKeepsWhatIsGivenApartFromWhatIsBlankOrAbsent() throws IOException {
        Map<String, Object> blank = new HashMap<>();
        SettingsText.NAMES.forEach(name -> blank.put(name, ""));
        assertThat(ALL_SETTINGS).containsOnlyKeys(SettingsText.NAMES);

        for (StoreSpec spec : List.of(spec(ALL_SETTINGS), spec(blank), spec(Map.of()))) {
            byte[] bytes = AdminMapping.toProto(spec).toByteArray();
            assertThat(AdminMapping.fromProto(AdminProto.StoreSpec.parseFrom(bytes)))
                    .isEqualTo(spec);
        }
    }

    @Test
    void aSnapshotKeepsEveryFigure() throws IOException {
        byte[] bytes = AdminMapping.toProto(snapshot()).toByteArray();
        assertThat(AdminMapping.fromProto(AdminProto.StoreSnapshot.parseFrom(bytes)))
                .isEqualTo(snapshot());
    }

    @Test
    void eventsKeepTheirText() throws IOException {
        byte[] bytes = AdminMapping.toProto(SNOOPED).toByteArray();
        assertThat(AdminMapping.fromProto(AdminProto.Snooped.parseFrom(bytes))).isEqualTo(SNOOPED);
    }

    private static List<AdminRequest> requests() {
        var spec = AdminMapping.toProto(spec(ALL_SETTINGS));
        var settings = ModelMapping.toProto(StoreSettings.defaults("q", Kind.QUEUE, true));
        var name = LinkProto.SubscriptionName.newBuilder().setName("audit");
        var key = AdminRequest.KeyValue.newBuilder().setKey("id").setValue("x");
        var peek = AdminRequest.Peek.newBuilder().setUser("ann").setAfterId(1).setCount(2);
        var entries = AdminRequest.AccessEntries.newBuilder()
                .setVersion(-1)
                .addEntries(ModelProto.AccessEntry.newBuilder().setId(2));
        return Stream.<UnaryOperator<AdminRequest.Builder>>of(
                        it -> it.setCreate(AdminRequest.Create.newBuilder()
                                .setKind(ModelProto.StoreKind.CHANNEL)
                                .setSpec(spec)),
                        it -> it.setUpdate(spec),
                        it -> it.setEnsure(settings),
                        it -> it.setDefine(settings),
                        it -> it.setDelete(ModelProto.StoreKind.QUEUE),
                        it -> it.setPurge(
                                AdminRequest.Purge.newBuilder().setFirstId(1).setLastId(2)),
                        it -> it.setDeleteKey(key),
                        it -> it.setUnsubscribe(name),
                        it -> it.setSnapshot(AdminRequest.Snapshot.newBuilder().setDetailed(true)),
                        it -> it.setFiguresOf(
                                AdminRequest.FiguresOf.newBuilder().addStores("r")),
                        it -> it.setSubscription(name),
                        it -> it.setSubscriptions(AdminRequest.Subscriptions.getDefaultInstance()),
                        it -> it.setPeek(peek),
                        it -> it.setPeekAsText(peek),
                        it -> it.setValue(key),
                        it -> it.setSnoop(AdminRequest.Snoop.newBuilder().setPosition(-1)),
                        it -> it.setChangeAccess(entries),
                        it -> it.setAdoptAccess(entries),
                        it -> it)
                .map(operation ->
                        operation.apply(AdminRequest.newBuilder().setStore("q")).build())
                .toList();
    }

    /** Other bytes need a new version of the replication protocol. The present ones are left in {@code target/admin.txt}. */
    @Test
    void requestsAndResponsesKeepTheBytesOfTheirVersion() throws IOException {
        assertThat(requests())
                .extracting(AdminRequest::getOperationCase)
                .containsExactlyInAnyOrder(AdminRequest.OperationCase.values());
        var snapshot = AdminMapping.toProto(snapshot());
        var response = AdminProto.AdminResponse.newBuilder()
                .setPurged(2)
                .setChanged(true)
                .setRefusal(LinkProto.LinkError.newBuilder().setDescription("no"))
                .setSnapshot(snapshot)
                .putFigures("q", snapshot.getFigures())
                .addSubscriptions(snapshot.getSubscriptions(0))
                .addEvents(AdminMapping.toProto(EVENT))
                .setSnooped(AdminMapping.toProto(SNOOPED))
                .build();
        List<String> lines = Stream.<MessageLite>concat(requests().stream(), Stream.of(response))
                .map(message -> HexFormat.of().formatHex(message.toByteArray()))
                .toList();

        Files.write(Path.of("target/admin.txt"), lines);
        assertThat(lines).isEqualTo(Files.readAllLines(Path.of("src/test/resources/admin-4.txt")));
    }
}
