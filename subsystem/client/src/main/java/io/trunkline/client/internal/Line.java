package io.trunkline.client.internal;

import io.trunkline.client.TrunklineException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import org.apache.qpid.protonj2.client.Link;
import org.apache.qpid.protonj2.client.Session;
import org.apache.qpid.protonj2.client.exceptions.ClientException;

/** An attached link. Each has a session of its own, so that a full store's shut window holds up no other link. */
public final class Line<L extends Link<L>> {
    interface Opener<L> {
        L open(Session session) throws ClientException;
    }

    final L link;
    final Connector.Wire wire;
    private final Session session;
    private volatile boolean closed;

    private Line(Connector.Wire wire, Session session, L link) {
        this.wire = wire;
        this.session = session;
        this.link = link;
    }

    static <L extends Link<L>> Line<L> open(Connector connector, String failing, Opener<L> opener, Patience patience) {
        Connector.Wire wire = connector.connect(patience);
        Line<L> line;
        try {
            Session session = wire.connection().openSession();
            line = new Line<>(wire, session, opener.open(session));
        } catch (ClientException | RejectedExecutionException e) {
            throw Failures.of(failing, e);
        }
        TrunklineException failure;
        try {
            if (patience.await(line.link.openFuture())) {
                return line;
            }
            failure = Failures.unavailable(failing + ": no answer " + patience.ending());
        } catch (ExecutionException e) {
            failure = Failures.of(failing, e);
        }
        line.close();
        throw failure;
    }

    boolean isOpen() {
        return !closed && !wire.isLost();
    }

    /** Does not wait. The result says whether the node has answered yet. */
    @SuppressWarnings("FutureReturnValueIgnored") // The session ends after its link.
    BooleanSupplier close() {
        closed = true;
        try {
            link.closeAsync();
            return session.closeAsync()::isDone;
        } catch (RejectedExecutionException connectionHasGone) {
            return () -> true;
        }
    }
}
