package io.trunkline.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach.Wants;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Right;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/** What all links share: the attach, which waits for the address space's answer, the right it rests on, and the detach. */
abstract sealed class Link permits InboundLink, SubscriberLink {
    /** A sender and a receiver may have the same one. */
    record Name(String text, Role role) {}

    private static final LinkError STOLEN =
            new LinkError("amqp:link:stolen", "a newer link of this container has the same name");

    final Session session;
    final Connection connection;
    final int handle;
    final Name name;

    private final boolean counted;

    /** Our attach, until it is sent. */
    private @Nullable Attach answer;

    private @Nullable Right right;
    private String address = "";

    private Runnable unlist = () -> {};
    private boolean resolving;

    /** One end has detached, so the link takes no more frames. */
    private boolean ended;

    private @Nullable EndCause endCause;

    /** It has let go of its destination. */
    private boolean released;

    /** It was detached without closing, or stolen, so it goes on existing under its name. */
    private boolean resumable;

    /** The client has detached it. */
    private boolean forgotten;

    private boolean countedOff;
    private boolean changed;

    Link(Session session, int handle, Attach request) {
        this.session = session;
        this.handle = handle;
        name = new Name(request.getName(), request.getRole());
        connection = session.connection;
        counted = connection.countLink();
    }

    /** Of a detach, an end or a close that the client has sent. */
    static EndCause causeOf(@Nullable ErrorCondition error) {
        return error == null ? EndCause.CLIENT_REQUEST : EndCause.CLIENT_LOST;
    }

    /** Fills in the answer, and returns the step that connects the link, or closes it. */
    abstract Runnable prepare(Attach request, Attach answer) throws Refusal;

    abstract void flow(Flow flow);

    /** Passes on what the batch has gathered. */
    abstract void report();

    /** Lets go of the destination, and of all memory. It is called again if it throws. */
    abstract void release(EndCause cause);

    /** The client has detached without closing. Returns whether the link will call {@link #finish} later. */
    boolean outliveDetach() {
        return false;
    }

    /** Whether the client lacks the outcome of something that may have taken effect. */
    boolean leavesInDoubt() {
        return false;
    }

    /** Once the client has closed the link: what the answer must wait for, which may bring an error. */
    @Nullable
    CompletableFuture<Optional<LinkError>> destroy() {
        return null;
    }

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
            Runnable connect = prepare(request, ours);
            connection.linkNames.claim(this, !receives && Sources.isShared(request.getSource()), connect);
        } catch (Refusal e) {
            close(e.error());
        }
    }

    /** Makes the node of a dynamic terminus, unless a link of this name has one, and goes on with its address. */
    final void createNode(Wants wants, Temporaries.Lifetime lifetime, Consumer<String> next) {
        Optional<String> existing = connection.temporaries.addressOf(name);
        if (existing.isPresent()) {
            next.accept(existing.get());
            return;
        }
        Optional<BrokerServices> depot = connection.shared.addresses().depot();
        if (depot.isEmpty()) {
            close(Refusal.noBroker("a dynamic node"));
            return;
        }
        Optional<LinkError> refusal =
                connection.refusal(Right.SUBSCRIBE, AddressSpace.DYNAMIC_PREFIX).or(connection.temporaries::overLimit);
        if (refusal.isPresent()) {
            close(refusal.get());
            return;
        }
        resolving = true;
        connection.wire.when(depot.get().createTemporary(wants, connection.caller()), (node, failure) -> {
            boolean wanted = resolved();
            if (node == null) {
                close(LinkError.overLimit(Refusal.reason(failure)));
            } else if (wanted) {
                address = node.address();
                connection.temporaries.add(node, this, lifetime);
                next.accept(address);
            } else {
                node.delete();
            }
        });
    }

    /** Asks the address space, unless the caller lacks the right. Then it returns why. */
    final Optional<LinkError> resolve(io.trunkline.messaging.spi.link.Attach wanted, Right needed, Client client) {
        Optional<LinkError> refusal = connection.refusal(needed, wanted.address());
        if (refusal.isEmpty()) {
            right = needed;
            address = Termini.withoutOptions(wanted.address());
            connection.temporaries.attached(address, this);
            unlist.run();
            unlist = connection.shared.addresses().attachListed(wanted, client);
            resolving = true;
        }
        return refusal;
    }

    /** The address space has answered. Returns whether the link is still wanted. */
    final boolean resolved() {
        resolving = false;
        countOff();
        return !ended;
    }

    final void checkRight() {
        if (right != null && !ended) {
            connection.refusal(right, address).ifPresent(this::close);
        }
    }

    final void writeAttach() {
        Attach unsent = answer;
        answer = null;
        if (unsent != null && !session.isEnded()) {
            session.write(unsent);
        }
    }

    final void close(LinkError error) {
        close(error, null);
    }

    /** Our end closes the link. Its handle stays in use until the client has detached too. */
    final void close(LinkError error, @Nullable Map<Symbol, Object> info) {
        boolean attached = !ended;
        LinkError told = leavesInDoubt() ? Outcomes.inDoubt(error) : error;
        finish(EndCause.NODE);
        if (attached) {
            writeDetach(new Detach().setClosed(true).setError(connection.output.condition(told, info)));
        }
    }

    /** A newer link has taken its name. */
    final void yieldName() {
        if (ended) {
            finish(EndCause.CLIENT_REQUEST);
        } else {
            resumable = true;
            close(STOLEN);
        }
    }

    final void detached(Detach request) {
        boolean unanswered = !ended;
        boolean closed = request.getClosed();
        boolean suspends = unanswered && !closed && request.getError() == null;
        ended = true;
        forgotten = true;
        resumable |= suspends;
        if (!suspends || !outliveDetach()) {
            finish(causeOf(request.getError()));
        }
        CompletableFuture<Optional<LinkError>> destroyed = unanswered && closed ? destroy() : null;
        if (destroyed == null) {
            if (unanswered) {
                writeDetach(new Detach().setClosed(closed));
            }
            session.freeHandle(handle);
            return;
        }
        connection.wire.when(destroyed, (refusal, failure) -> {
            LinkError error = refusal == null ? LinkError.internal(Refusal.reason(failure)) : refusal.orElse(null);
            if (!session.isEnded()) {
                writeDetach(new Detach()
                        .setClosed(true)
                        .setError(error == null ? null : connection.output.condition(error)));
                session.freeHandle(handle);
            }
        });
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

    /** Its session has ended. */
    final void forget(EndCause cause) {
        forgotten = true;
        finish(cause);
    }

    final void finish(EndCause cause) {
        ended = true;
        if (!released) {
            endCause = cause;
            release(cause);
            unlist.run();
            connection.temporaries.detached(address, this, resumable);
            // Last, since another connection that finds the name free attaches at once.
            connection.linkNames.release(this);
            released = true;
        }
        countOff();
    }

    /** A link counts until it is resolved as well, so that no client can flood the address space with attaches. */
    private void countOff() {
        if (forgotten && released && !resolving && !countedOff) {
            countedOff = true;
            connection.forgetLink(counted);
        }
    }

    /** Only once it has finished. */
    final EndCause endCause() {
        return requireNonNull(endCause);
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
        if (!released) {
            report();
        }
    }
}
