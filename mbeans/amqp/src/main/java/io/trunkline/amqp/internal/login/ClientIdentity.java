package io.trunkline.amqp.internal.login;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.message.PublisherStamp;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.AccessGuard;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Open;
import org.jspecify.annotations.Nullable;

/** Who a connection's client is, and what it may do. */
public final class ClientIdentity {
    public static final Symbol PRODUCT = Symbol.valueOf("product");

    private static final int SHOWN_CONTAINER_CHARS = 100;

    private final AccessGuard guard;
    private final String host;
    private final String peer;
    private String user = Caller.ANONYMOUS;
    private String givenName = Caller.ANONYMOUS;
    private @Nullable Caller caller;
    private PublisherStamp stamp = PublisherStamp.ANONYMOUS;
    private boolean qpidJms;

    public ClientIdentity(AccessGuard guard, String host, String peer) {
        this.guard = guard;
        this.host = host;
        this.peer = peer;
    }

    CompletableFuture<Optional<String>> checkPassword(String name, String password) {
        return guard.rules().logIn(name, password, host);
    }

    void loggedIn(String admitted, String given) {
        user = admitted;
        givenName = given;
    }

    public void checkUser() {
        if (!guard.rules().knows(user)) {
            throw new ProtocolViolation(AmqpError.UNAUTHORIZED_ACCESS, "user '" + user + "' has been removed");
        }
    }

    /** The client's open frame completes the identity. */
    public void opened(Open request, boolean soleConnection) {
        String container = Objects.requireNonNullElse(request.getContainerId(), "");
        boolean anonymous = user.equals(Caller.ANONYMOUS);
        String shown = container.substring(0, Math.min(container.length(), SHOWN_CONTAINER_CHARS));
        String description = shown + " at " + peer + (anonymous ? "" : " as " + user);
        // Its variant bit keeps it from being 0.
        long connectionId = UUID.randomUUID().getLeastSignificantBits();
        caller =
                new Caller(user, host, container, description.replaceAll("\\p{Cc}", "?"), connectionId, soleConnection);
        stamp = anonymous ? PublisherStamp.ANONYMOUS : new PublisherStamp(user);
        qpidJms = request.hasProperties()
                && "QpidJMS".equals(request.getProperties().get(PRODUCT));
    }

    public boolean isQpidJms() {
        return qpidJms;
    }

    public Optional<LinkError> refusal(Right right, String address) {
        return guard.rules().refusal(caller(), right, Termini.withoutOptions(address));
    }

    /** Only after the open frame. */
    public Caller caller() {
        return requireNonNull(caller);
    }

    public PublisherStamp stamp() {
        return stamp;
    }

    /**
     * Some clients write an empty user-id for none. One that a node without users has admitted as anonymous may state the
     * name that it gave, while that is nobody's.
     */
    public boolean isForgedIn(Message message) {
        Object field = message.field(Message.Field.USER_ID);
        Object stated = field instanceof byte[] bytes ? new String(bytes, UTF_8) : field;
        if (stated == null || stated.equals("") || stated.equals(user)) {
            return false;
        }
        return !stated.equals(givenName) || guard.rules().knows(givenName);
    }
}
