package io.trunkline.client;

import static java.util.Objects.requireNonNull;

import io.trunkline.client.internal.Authorities;
import io.trunkline.client.internal.ClientContext;
import io.trunkline.client.internal.Feed;
import io.trunkline.client.internal.Outbox;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * A connection to a node. {@link #keyedChannel} publishes and caches values by key, and {@link #requester} and {@link
 * #respond} exchange requests and responses. The client speaks plain AMQP 1.0 through Qpid ProtonJ2.
 *
 * <p>The first connection, and the first attach of each subscription, must succeed. After that the client reconnects by
 * itself until it is closed, with pauses of up to 2 s.
 *
 * <p>Futures complete on one thread. A stage that runs there may call the client, but must not wait for another of its
 * futures.
 *
 * <p>A send waits while 1,000 events for its address have no outcome, or while 10,000 completed futures wait behind a
 * slow stage. After the {@linkplain Builder#timeout timeout} it fails as {@code UNAVAILABLE}. A subscription fetches up
 * to 1,000 events ahead. The client keeps a session for each address that it has published to, and a node allows 1,024
 * sessions on a connection by default.
 *
 * <p>The client logs to {@link System.Logger} as {@code io.trunkline.client}. ProtonJ2 logs to SLF4J, which {@code
 * slf4j-nop} in the distribution's {@code client/lib/} silences.
 */
public final class TrunklineClient implements AutoCloseable {
    /** Comes from {@link TrunklineClient#builder}. It is for one thread. */
    public static final class Builder {
        private final String host;
        private final int port;
        private final boolean secure;
        private @Nullable SSLContext tls;
        private @Nullable String user;
        private @Nullable String password;
        private Duration timeout = Duration.ofSeconds(10);

        private Builder(String host, int port, boolean secure) {
            this.secure = secure;
            this.host = host;
            this.port = port;
        }

        /** Without this the client is the user {@code anonymous}. */
        public Builder user(String name, String password) {
            if (name.isEmpty() || password.isEmpty()) {
                throw new IllegalArgumentException("neither a user's name nor a password can be empty");
            }
            this.user = name;
            this.password = password;
            return this;
        }

        /**
         * Trusts the authorities in a PEM file, such as a cluster's {@code ca.pem}, in place of the JVM's.
         *
         * @throws IllegalArgumentException if the file has no certificate, or the URL is not {@code amqps}
         */
        public Builder trust(Path authorities) {
            return tls(Authorities.in(authorities));
        }

        /**
         * Uses this context in place of the JVM's. The node's certificate must name the URL's host in any case.
         *
         * @throws IllegalArgumentException if the URL is not {@code amqps}
         */
        public Builder tls(SSLContext context) {
            if (!secure) {
                throw new IllegalArgumentException("amqp:// is without TLS; begin the URL with amqps://");
            }
            tls = requireNonNull(context, "the context");
            return this;
        }

        /**
         * How long to wait for a connection and for room to send, and then again for an event's outcome. The default is
         * 10 s. The client reconnects if the node is silent for twice as long, and at least 2 s.
         */
        public Builder timeout(Duration timeout) {
            this.timeout = Arguments.duration("the timeout", timeout);
            return this;
        }

        /**
         * Connects and logs in.
         *
         * @throws TrunklineException if the node cannot be reached now, or refuses the login */
        public TrunklineClient connect() {
            SSLContext trust = secure && tls == null ? Authorities.ofJvm() : tls;
            return new TrunklineClient(
                    ClientContext.connect(new ClientContext.Settings(host, port, user, password, trust, timeout)));
        }
    }

    private static final Pattern URL = Pattern.compile("(?i)amqps?://([\\w.-]+|\\[[\\w:.%]+])(?::(\\d{1,5}))?/?");
    private static final int DEFAULT_PORT = 5672;
    private static final int LAST_PORT = 65_535;

    private final ClientContext context;

    private TrunklineClient(ClientContext context) {
        this.context = context;
    }

    /**
     * Connects as the user {@code anonymous}.
     *
     * @see #builder
     */
    public static TrunklineClient connect(String url) {
        return builder(url).connect();
    }

    /**
     * Connects as a user.
     *
     * @see #builder
     */
    public static TrunklineClient connect(String url, String user, String password) {
        return builder(url).user(user, password).connect();
    }

    /**
     * Begins a client with further settings.
     *
     * @param url {@code amqp://HOST} or {@code amqp://HOST:PORT}, with {@code amqps} for TLS; the port is 5672
     *     by default for both */
    public static Builder builder(String url) {
        Matcher parts = URL.matcher(url);
        if (parts.matches()) {
            int port = parts.group(2) == null ? DEFAULT_PORT : Integer.parseInt(parts.group(2));
            if (port <= LAST_PORT) {
                return new Builder(parts.group(1), port, url.regionMatches(true, 0, "amqps", 0, "amqps".length()));
            }
        }
        // The message does not repeat the URL, which may hold a password.
        throw new IllegalArgumentException(
                "a node's URL is amqp://HOST or amqp://HOST:PORT, or amqps:// for TLS; give a user and password apart from it");
    }

    /** A handle on a channel that was created with this key. Nothing is sent yet, and it needs no closing. */
    public KeyedChannel keyedChannel(String name, String keyName) {
        return new KeyedChannel(context, Arguments.address(name), Fields.checkName(keyName));
    }

    /**
     * Opens a requester.
     *
     * @param requests a queue, whose responders share the work, or a channel; an unknown name becomes a queue
     * @param responses a channel without keys; an unknown name becomes one
     * @throws TrunklineException if the node refuses either, or cannot be reached
     */
    public Requester requester(String requests, String responses) {
        return new Requester(context, Arguments.address(requests), Arguments.address(responses));
    }

    /**
     * Answers the requests of {@link #requester}s, one at a time and without fetching ahead. A request from a queue is
     * acknowledged once its response is accepted, so a handler can see it again after a failure. A request is rejected
     * if it has no id, or if its response is refused.
     *
     * <p>A response has the request's correlation id, or else its message id, and a TTL of a minute. Its {@code
     * trunkline_subjects} is the request's {@code x-opt-publisher}, so only that user gets it. If the handler throws,
     * the response has the subject {@code error}, and the exception's message as its body. The request's reply-to is
     * ignored.
     *
     * @throws TrunklineException if the node refuses either store, or cannot be reached
     */
    public Subscription respond(String requests, String responses, RequestHandler handler) {
        Outbox outbox = context.outbox(Arguments.address(responses), true);
        var responder = new Responder(Arguments.address(requests), outbox, requireNonNull(handler));
        outbox.open();
        return Feed.ofWork(context, requests, responder)::close;
    }

    /**
     * Closes all that was opened here, within 4 s. Calls under way and events without an outcome get 2 s of that to
     * finish.
     */
    @Override
    public void close() {
        context.close();
    }
}
