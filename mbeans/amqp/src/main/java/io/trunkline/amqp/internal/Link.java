package io.trunkline.amqp.internal;

import io.trunkline.messaging.internal.link.Client;
import io.trunkline.messaging.internal.link.LinkError;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/** What both kinds of link share: the attach, which waits for the switchboard's answer, and the detach. */
abstract sealed class Link permits PublisherLink, SubscriberLink {
    /** A sender and a receiver may have the same one. */
    record Name(String text, Role role) {}

    final Session session;
    final Connection connection;
    final int handle;

    private final boolean counted;
    private @Nullable Name name;

    /** Our attach, until it is sent. */
    private @Nullable Attach answer;

    private boolean resolving;
    private boolean ended;
    private boolean forgotten;
    private boolean changed;

    Link(Session session, int handle) {
        this.session = session;
        this.handle = handle;
        connection = session.connection;
        counted = connection.countLink();
    }

    /** Fills in the answer, and returns what to ask of the switchboard. */
    abstract io.trunkline.messaging.internal.link.Attach prepare(Attach request, Attach answer) throws Refusal;

    abstract Client client();

    abstract void flow(Flow flow);

    /** Passes on what the batch has gathered. */
    abstract void report();

    /** Lets go of the destination, and of all memory. */
    abstract void release(boolean lost);

    final void open(Attach request) {
        boolean receives = request.getRole() == Role.SENDER;
        Attach ours = new Attach()
                .setName(request.getName())
                .setHandle(handle)
                .setRole(receives ? Role.RECEIVER : Role.SENDER)
                .setSenderSettleMode(request.getSenderSettleMode())
                .setReceiverSettleMode(request.getReceiverSettleMode());
        answer = receives ? ours : ours.setInitialDeliveryCount(0);
        try {
            if (!counted) {
                throw new Refusal(
                        Connection.overLimit(connection.shared.limits().links() + " links (MaxLinks)")
                                .error());
            }
            Termini.checkLength("name", request.getName());
            var wanted = prepare(request, ours);
            name = new Name(request.getName(), request.getRole());
            session.claim(name, this);
            connection.shared.switchboard().attach(wanted, client());
            resolving = true;
        } catch (Refusal e) {
            close(e.error());
        }
    }

    /** The switchboard has answered. Returns whether the link is still wanted. */
    final boolean resolved() {
        if (resolving && forgotten) {
            connection.forgetLink(counted);
        }
        resolving = false;
        return !ended;
    }

    final void writeAttach() {
        Attach unsent = answer;
        answer = null;
        if (unsent != null) {
            session.write(unsent);
        }
    }

    /** From any thread. */
    public final void closed(LinkError error) {
        connection.wire.execute(() -> {
            resolved();
            close(error);
        });
    }

    /** Our end closes the link. Its handle stays in use until the client has detached too. */
    final void close(LinkError error) {
        if (!ended) {
            end(true);
            writeDetach(new Detach().setClosed(true).setError(connection.output.condition(error)));
        }
    }

    final void detached(Detach request) {
        boolean unanswered = !ended;
        forget(request.getError() != null);
        if (unanswered) {
            writeDetach(new Detach().setClosed(request.getClosed()));
        }
    }

    /** A link that never came about is first attached without our terminus, or the client would wait for ever. */
    private void writeDetach(Detach detach) {
        if (answer != null && answer.getRole() == Role.SENDER) {
            answer.setSource(null);
        } else if (answer != null) {
            answer.setTarget((Target) null);
        }
        writeAttach();
        session.write(detach.setHandle(handle));
    }

    /** A link counts until it is resolved as well, so that no client can flood the switchboard with attaches. */
    final void forget(boolean lost) {
        end(lost);
        if (!forgotten && !resolving) {
            connection.forgetLink(counted);
        }
        forgotten = true;
    }

    private void end(boolean lost) {
        if (!ended) {
            ended = true;
            if (name != null) {
                session.disclaim(name, this);
            }
            release(lost);
        }
    }

    final boolean isEnded() {
        return ended;
    }

    final void change() {
        if (!changed) {
            changed = true;
            connection.atBatchEnd(this);
        }
    }

    final void endBatch() {
        changed = false;
        if (!ended) {
            report();
        }
    }
}
