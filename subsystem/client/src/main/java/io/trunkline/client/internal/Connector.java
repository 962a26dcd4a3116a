package io.trunkline.client.internal;

import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one connection, and makes another when asked after its loss. ProtonJ2's own reconnection is not used, since it
 * reopens links without telling them, and a delta must never follow a reconnect unawares.
 */
final class Connector {
    /** One attempt to connect, and the connection that came of it. */
    record Attempt(Connection connection, AtomicBoolean lost, Deadline retry) {
        boolean isLost() {
            return lost.get();
        }
    }

    private static final long CLOSE_MILLIS = 1_000;
    private static final long LEAST_IDLE_MILLIS = 2_000;

    private final Client client = Client.create();
    private final Backoff backoff = new Backoff();
    private final ClientContext.Settings settings;
    private final ConnectionOptions options = new ConnectionOptions();
    private final String failing;
    private @Nullable Attempt latest;
    private boolean closed;

    Connector(ClientContext.Settings settings) {
        this.settings = settings;
        String user = settings.user();
        failing = "cannot connect to " + settings.host() + ":" + settings.port()
                + (user == null ? "" : " as '" + user + "'");
        long millis = settings.timeout().toMillis();
        options.openTimeout(millis).closeTimeout(CLOSE_MILLIS).idleTimeout(Math.max(2 * millis, LEAST_IDLE_MILLIS));
        options.transportOptions().allowNativeIO(false).connectTimeout((int) millis);
        // Naming the mechanism keeps a user with an empty password from being let in as anonymous.
        options.saslOptions().addAllowedMechanism(user == null ? "ANONYMOUS" : "PLAIN");
        options.user(user).password(settings.password());
        if (settings.tls() != null) {
            options.sslOptions().sslEnabled(true).verifyHost(true).sslContextOverride(settings.tls());
        }
    }

    /** All callers share an attempt, and also its failure until the next is due. */
    Attempt connect(Deadline deadline) {
        Attempt attempt = current();
        try {
            if (!deadline.await(attempt.connection.openFuture())) {
                throw Failures.unavailable(failing + ": no answer " + deadline.ending());
            }
        } catch (ExecutionException e) {
            attempt.lost.set(true);
            throw Failures.of(failing, e);
        }
        if (attempt.isLost()) {
            throw Failures.unavailable(failing + ": the connection was lost");
        }
        synchronized (this) {
            backoff.reset();
        }
        return attempt;
    }

    private synchronized Attempt current() {
        if (closed) {
            throw Failures.unavailable("the client is closed");
        }
        if (latest == null || (latest.isLost() && latest.retry.leftNanos() <= 0)) {
            var lost = new AtomicBoolean();
            try {
                ConnectionOptions watched = options.clone().disconnectedHandler((connection, event) -> lost.set(true));
                Connection opening = client.connect(settings.host(), settings.port(), watched);
                latest = new Attempt(opening, lost, new Deadline(backoff.next(), () -> false));
            } catch (ClientException e) {
                throw Failures.of(failing, e);
            }
        }
        return latest;
    }

    void close(Deadline deadline) {
        synchronized (this) {
            closed = true;
        }
        deadline.until(client.closeAsync()::isDone);
    }
}
