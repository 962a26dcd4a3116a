package io.trunkline.client.internal;

import io.trunkline.client.TrunklineException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.BooleanSupplier;
import org.apache.qpid.protonj2.client.Link;
import org.apache.qpid.protonj2.client.Session;
import org.apache.qpid.protonj2.client.exceptions.ClientException;

/** An attached link. Each has a session of its own, so that a full store's shut window holds up no other link. */
public final class AttachedLink<L extends Link<L>> {
    interface Opener<L> {
        L open(Session session) throws ClientException;
    }

    final L link;
    final Connector.Attempt attempt;
    private final Session session;
    private volatile boolean closed;

    private AttachedLink(Connector.Attempt attempt, Session session, L link) {
        this.attempt = attempt;
        this.session = session;
        this.link = link;
    }

    static <L extends Link<L>> AttachedLink<L> open(
            Connector connector, String failing, Opener<L> opener, Deadline deadline) {
        Connector.Attempt attempt = connector.connect(deadline);
        AttachedLink<L> attached;
        try {
            Session session = attempt.connection().openSession();
            attached = new AttachedLink<>(attempt, session, opener.open(session));
        } catch (ClientException | RejectedExecutionException e) {
            throw Failures.of(failing, e);
        }
        TrunklineException failure;
        try {
            if (deadline.await(attached.link.openFuture())) {
                return attached;
            }
            failure = Failures.unavailable(failing + ": no answer " + deadline.ending());
        } catch (ExecutionException e) {
            failure = Failures.of(failing, e);
        }
        attached.close();
        throw failure;
    }

    boolean isOpen() {
        return !closed && !attempt.isLost();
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
