package io.trunkline.amqp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.messaging.spi.address.EntityType;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.DeliveryState;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.Tracker;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** {@code $management}, through a stock client. */
class ManagementNodeTest {
    private static final String DISPATCH = "org.apache.qpid.dispatch.";

    @RegisterExtension
    final Node node = new Node();

    private final Client client = Client.create();
    private volatile String managersHost = "127.0.0.1";
    private Desk boss;

    @BeforeEach
    void start(@TempDir Path data) throws Exception {
        node.startWithBroker(data).closeLater(client);
        node.router.runtime().guard().enforce(new AccessGuard.Rules() {
            @Override
            public CompletableFuture<Optional<String>> logIn(String name, String password, String host) {
                return CompletableFuture.completedFuture(Optional.of(name.isEmpty() ? Caller.ANONYMOUS : name));
            }

            @Override
            public Optional<LinkError> refusal(Caller caller, Right right, String address) {
                boolean manages = caller.user().equals("boss") && caller.host().equals(managersHost);
                return right != Right.MANAGE || manages
                        ? Optional.empty()
                        : Optional.of(LinkError.unauthorized(caller.user() + " may not manage"));
            }
        });
        boss = new Desk(new ConnectionOptions().user("boss").password("pw"));
    }

    private final class Desk {
        final Connection connection;
        final Sender requests;
        final Receiver replies;

        Desk(ConnectionOptions options) throws ClientException {
            connection = client.connect("127.0.0.1", node.port(), options);
            requests = connection.openSender("$management");
            replies = connection.openDynamicReceiver();
        }

        Message<Object> ask(Message<?> request) throws ClientException {
            requests.send(request.replyTo(replies.address()));
            return next();
        }

        Message<Object> next() throws ClientException {
            Delivery reply = replies.receive(20, TimeUnit.SECONDS);
            assertThat(reply).as("a reply").isNotNull();
            return reply.message();
        }

        Map<?, ?> expect(int status, Message<?> request) throws ClientException {
            Message<Object> reply = ask(request);
            assertThat(reply.property("statusCode"))
                    .as("%s", reply.property("statusDescription"))
                    .isEqualTo(status);
            return (Map<?, ?>) reply.body();
        }
    }

    private static Message<Object> request(String operation, String type, String name, Object body)
            throws ClientException {
        Message<Object> request =
                Message.create(body).property("operation", operation).property("type", type);
        return name == null ? request : request.property("name", name);
    }

    private List<Object> patterns() {
        return node.router.entities().query(EntityType.ADDRESS).stream()
                .map(row -> row.get("pattern"))
                .toList();
    }

    @Test
    void anAddressIsCreatedReadUpdatedQueriedAndDeleted() throws ClientException {
        Map<String, String> made = Map.of("name", "news", "pattern", "news/#", "treatment", "multicast");
        assertThat(boss.expect(201, request("CREATE", "address", "news", made))).isEqualTo(made);
        assertThat(boss.expect(200, request("READ", "address", "news", null))).isEqualTo(made);
        boss.expect(409, request("CREATE", "address", "news", made));
        boss.expect(200, request("UPDATE", "address", "news", Map.of("treatment", Symbol.valueOf("closest"))));

        Map<?, ?> all = boss.expect(200, request("QUERY", "address", null, null));
        assertThat(all.get("attributeNames")).isEqualTo(List.of("name", "pattern", "treatment"));
        assertThat(List.<Object>copyOf((List<?>) all.get("results"))).contains(List.of("news", "news/#", "closest"));

        boss.expect(204, request("DELETE", "address", "news", ""));
        boss.expect(404, request("READ", "address", "news", null));
    }

    @Test
    void requestsAsQpidDispatchsToolsWriteThemAreUnderstood() throws ClientException {
        String type = DISPATCH + "router.config.address";
        boss.expect(201, request("CREATE", type, "a", Map.of("type", type, "prefix", "a", "distribution", "closest")));
        Message<?> query = request(
                        "QUERY",
                        "org.amqp.management",
                        "self",
                        Map.of("attributeNames", List.of("identity", "distribution", "waypoint")))
                .property("entityType", type);
        assertThat(boss.expect(200, query.property("count", 1)).get("results"))
                .isEqualTo(List.of(Arrays.asList("a", "closest", null)));
        assertThat((List<?>) boss.expect(200, query.property("offset", 1).property("count", 1000))
                        .get("results"))
                .hasSize(patterns().size() - 1);
        boss.expect(204, request("DELETE", type, null, Map.of()).property("identity", "a"));

        Map<String, Object> broker = Map.of(
                "role",
                "route-container",
                "host",
                "127.0.0.1",
                "port",
                node.port(),
                "saslUsername",
                "u",
                "saslPassword",
                "hush");
        assertThat(boss.expect(201, request("CREATE", DISPATCH + "connector", "c", broker))
                        .toString())
                .contains("role=broker", "user=u")
                .doesNotContain("hush");
        for (String other :
                "listener connection router.link router.node router.address router.config.linkRoute".split(" ")) {
            boss.expect(200, request("QUERY", DISPATCH + other, null, null));
        }
    }

    @Test
    void theReplyHasTheRequestsIdInItsOwnType() throws ClientException {
        for (Object id : List.of("text", UUID.randomUUID(), UnsignedLong.valueOf(7), new Binary(new byte[] {1, 2}))) {
            assertThat(boss.ask(request("QUERY", "node", null, null).messageId(id))
                            .correlationId())
                    .isEqualTo(id);
            assertThat(boss.ask(request("QUERY", "node", null, null)
                                    .messageId("m")
                                    .correlationId(id))
                            .correlationId())
                    .isEqualTo(id);
        }
    }

    @Test
    void badRequestsGetTheirCodeAndAReason() throws ClientException {
        assertThat((String) boss.ask(request("QUERY", "queue", null, null)).property("statusDescription"))
                .contains("'queue'", "linkRoute");
        boss.expect(400, Message.create("no operation"));
        boss.expect(400, request("READ", "address", null, null));
        boss.expect(400, request("CREATE", "address", "x", List.of("x")));
        boss.expect(400, request("CREATE", "address", "x", Map.of("pattern", "x", "treatment", "flood")));
        boss.expect(400, request("QUERY", "address", null, null).property("offset", -1));
        boss.expect(405, request("DELETE", "node", "x", null));
        boss.expect(501, request("PURGE", "address", "x", null));
        assertThatThrownBy(() ->
                        boss.connection.openReceiver("$management").openFuture().get())
                .hasMessageContaining("reply-to");
    }

    @Test
    void everyRequestNeedsTheManageRightFromItsHost() throws ClientException {
        var anonymous = new Desk(new ConnectionOptions());
        anonymous.expect(403, request("QUERY", "address", null, null));
        anonymous.expect(
                403,
                request("CREATE", "address", null, Map.of("pattern", "mine")).annotation("x-opt-publisher", "boss"));
        boss.expect(200, request("QUERY", "address", null, null));
        managersHost = "elsewhere";
        boss.expect(403, request("CREATE", "address", null, Map.of("pattern", "mine")));
        assertThat(patterns()).doesNotContain("mine");
    }

    @Test
    void withoutAReplyToTheOutcomeTells() throws ClientException {
        Message<?> create = request("CREATE", "address", null, Map.of("pattern", "quiet"));
        assertThat(outcome(create)).isEqualTo(DeliveryState.Type.ACCEPTED);
        assertThat(patterns()).contains("quiet");
        assertThat(outcome(create)).isEqualTo(DeliveryState.Type.REJECTED);
        assertThat(outcome(request("QUERY", "node", "x".repeat(70_000), null))).isEqualTo(DeliveryState.Type.REJECTED);
    }

    private DeliveryState.Type outcome(Message<?> request) throws ClientException {
        Tracker tracker = boss.requests.send(request).awaitSettlement(20, TimeUnit.SECONDS);
        return tracker.remoteState().getType();
    }

    @Test
    void manyRequestsInFlightAreAllAnswered() throws ClientException {
        Set<Object> answered = new HashSet<>();
        for (int round = 0; round < 30; round++) {
            for (int i = 0; i < 10; i++) {
                boss.requests.send(request("QUERY", "node", null, null)
                        .messageId(round + "/" + i)
                        .replyTo(boss.replies.address()));
            }
            for (int i = 0; i < 10; i++) {
                answered.add(boss.next().correlationId());
            }
        }
        assertThat(answered).hasSize(300);
    }
}
