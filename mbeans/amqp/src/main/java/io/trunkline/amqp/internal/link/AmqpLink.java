package io.trunkline.amqp.internal.link;

import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.internal.login.ClientIdentity;
import io.trunkline.amqp.internal.mapping.AmqpOutcomes;
import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.amqpengine.spi.session.SessionEndpoint;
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
public abstract class AmqpLink {
    /** A sender and a receiver may have the same one. */
    public record Name(String text, Role role) {}

    private static final LinkError STOLEN =
            new LinkError("amqp:link:stolen", "a newer link of this container has the same name");

    protected final SessionEndpoint session;
    protected final ConnectionExecutor executor;
    public final ClientIdentity client;
    protected final int handle;
    public final Name name;

    private final AmqpLinkContext context;
    private final DeferredStep report;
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

    protected AmqpLink(AmqpLinkContext context, SessionEndpoint session, int handle, Attach request) {
        this.context = context;
        this.session = session;
        this.handle = handle;
        executor = context.executor();
        client = context.client();
        name = new Name(request.getName(), request.getRole());
        report = new DeferredStep(context.reports(), this::endBatch);
        counted = context.quota().count();
    }

    /** Of a detach, an end or a close that the client has sent. */
    public static EndCause causeOf(@Nullable ErrorCondition error) {
        return error == null ? EndCause.CLIENT_REQUEST : EndCause.CLIENT_LOST;
    }

    /** Fills in the answer, and returns the step that connects the link, or closes it. */
    protected abstract Runnable prepare(Attach request, Attach answer) throws RefusalException;

    public abstract void flow(Flow flow);

    /** Passes on what the batch has gathered. */
    protected abstract void report();

    /** Lets go of the destination, and of all memory. It is called again if it throws. */
    protected abstract void release(EndCause cause);

    /** Whether links of other connections may have the same name. */
    protected boolean sharesSubscription(Attach request) {
        return false;
    }

    /** The client has detached without closing. Returns whether the link will call {@link #finish} later. */
    protected boolean outliveDetach() {
        return false;
    }

    /** Whether the client lacks the outcome of something that may have taken effect. */
    public boolean leavesInDoubt() {
        return false;
    }

    /** Once the client has closed the link: what the answer must wait for, which may bring an error. */
    protected @Nullable CompletableFuture<Optional<LinkError>> destroy() {
        return null;
    }

    public final void open(Attach request) {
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
                throw new RefusalException(context.quota().refusal());
            }
            Termini.checkLength("name", request.getName());
            Runnable connect = prepare(request, ours);
            context.names().claim(this, sharesSubscription(request), connect);
        } catch (RefusalException e) {
            close(e.error());
        }
    }

    /** Makes the node of a dynamic terminus, unless a link of this name has one, and goes on with its address. */
    public final void createNode(Wants wants, DynamicNodes.Lifetime lifetime, Consumer<String> next) {
        Optional<String> existing = context.dynamicNodes().addressOf(name);
        if (existing.isPresent()) {
            next.accept(existing.get());
            return;
        }
        Optional<BrokerServices> broker = context.addresses().brokerServices();
        if (broker.isEmpty()) {
            close(RefusalException.noBroker("a dynamic node"));
            return;
        }
        Optional<LinkError> refusal =
                client.refusal(Right.SUBSCRIBE, AddressSpace.DYNAMIC_PREFIX).or(context.dynamicNodes()::overLimit);
        if (refusal.isPresent()) {
            close(refusal.get());
            return;
        }
        resolving = true;
        executor.when(broker.get().createTemporary(wants, client.caller()), (node, failure) -> {
            boolean wanted = resolved();
            if (node == null) {
                close(LinkError.overLimit(RefusalException.reason(failure)));
            } else if (wanted) {
                address = node.address();
                context.dynamicNodes().add(node, this, lifetime);
                next.accept(address);
            } else {
                node.delete();
            }
        });
    }

    /** Asks the address space, unless the caller lacks the right. Then it returns why. */
    public final Optional<LinkError> resolve(io.trunkline.messaging.spi.link.Attach wanted, Right needed, Client end) {
        Optional<LinkError> refusal = client.refusal(needed, wanted.address());
        if (refusal.isEmpty()) {
            right = needed;
            address = Termini.withoutOptions(wanted.address());
            context.dynamicNodes().attached(address, this);
            unlist.run();
            unlist = context.addresses().attachListed(wanted, end);
            resolving = true;
        }
        return refusal;
    }

    /** The address space has answered. Returns whether the link is still wanted. */
    protected final boolean resolved() {
        resolving = false;
        countOff();
        return !ended;
    }

    public final void checkRight() {
        if (right != null && !ended) {
            client.refusal(right, address).ifPresent(this::close);
        }
    }

    public final void writeAttach() {
        Attach unsent = answer;
        answer = null;
        if (unsent != null && !session.isEnded()) {
            session.write(unsent);
        }
    }

    public final void close(LinkError error) {
        close(error, null);
    }

    /** Our end closes the link. Its handle stays in use until the client has detached too. */
    public final void close(LinkError error, @Nullable Map<Symbol, Object> info) {
        boolean attached = !ended;
        LinkError told = leavesInDoubt() ? AmqpOutcomes.inDoubt(error) : error;
        finish(EndCause.NODE);
        if (attached) {
            writeDetach(new Detach().setClosed(true).setError(condition(told, info)));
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

    public final void detached(Detach request) {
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
        executor.when(destroyed, (refusal, failure) -> {
            LinkError error =
                    refusal == null ? LinkError.internal(RefusalException.reason(failure)) : refusal.orElse(null);
            if (!session.isEnded()) {
                writeDetach(new Detach().setClosed(true).setError(error == null ? null : condition(error, null)));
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
    public final void forget(EndCause cause) {
        forgotten = true;
        finish(cause);
    }

    public final void finish(EndCause cause) {
        ended = true;
        if (!released) {
            endCause = cause;
            release(cause);
            unlist.run();
            context.dynamicNodes().detached(address, this, resumable);
            // Last, since another connection that finds the name free attaches at once.
            context.names().release(this);
            released = true;
        }
        countOff();
    }

    /** A link counts until it is resolved as well, so that no client can flood the address space with attaches. */
    private void countOff() {
        if (forgotten && released && !resolving && !countedOff) {
            countedOff = true;
            context.quota().forget(counted);
        }
    }

    /** Only once it has finished. */
    public final EndCause endCause() {
        return requireNonNull(endCause);
    }

    public final boolean isEnded() {
        return ended;
    }

    /** Asks for a {@link #report} at the end of the batch. */
    protected final void change() {
        report.request();
    }

    protected final ErrorCondition condition(LinkError error, @Nullable Map<Symbol, Object> info) {
        return session.writer().condition(error.condition(), error.description(), info);
    }

    private void endBatch() {
        if (!released) {
            report();
        }
    }
}
