package io.trunkline.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.outcome.EndCause;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transactions.TransactionalState;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SessionError;
import org.apache.qpid.protonj2.types.transport.Transfer;

/** An AMQP session: its links, its two windows and its delivery ids. Ids are compared as serial numbers. */
final class Session {
    final Connection connection;
    final int channel;
    final IncomingWindow incoming;
    final Unsettled unsettled;
    final Map<String, Outbox> outboxes = new HashMap<>();

    /** Those that were detached without closing, and still hold deliveries. */
    final Set<SubscriberLink> detachedConsumers = new LinkedHashSet<>();

    private final Output output;
    private final long clientHandleMax;
    private final Map<Integer, Link> links = new HashMap<>();
    private final BitSet handles = new BitSet();
    private final Set<SubscriberLink> blocked = new LinkedHashSet<>();

    private long nextDeliveryId;
    private int nextOutgoingId;
    private long clientWindow;
    private boolean changed;
    private boolean ended;

    Session(Connection connection, int channel, Begin request) {
        this.connection = connection;
        this.channel = channel;
        output = connection.output;
        clientHandleMax = request.getHandleMax();
        clientWindow = request.getIncomingWindow();
        incoming = new IncomingWindow(
                (int) request.getNextOutgoingId(),
                connection.intake.windowBytes(),
                connection.shared.limits().frameBytes(),
                connection.stallsOnWindows());
        unsettled = new Unsettled(connection.shared.memory());
    }

    void writeBegin(int clientChannel) {
        write(new Begin()
                .setRemoteChannel(clientChannel)
                .setNextOutgoingId(0)
                .setIncomingWindow(incoming.announce())
                .setOutgoingWindow(Integer.MAX_VALUE)
                .setHandleMax(connection.shared.limits().linksPerSession() - 1));
    }

    void attach(Attach request) {
        int most = connection.shared.limits().linksPerSession();
        if (request.getHandle() >= most) {
            throw new Violation(
                    ConnectionError.FRAMING_ERROR,
                    "handle " + request.getHandle() + " is past the limit of " + most + " links in a session");
        }
        if (links.containsKey((int) request.getHandle())) {
            throw new Violation(SessionError.HANDLE_IN_USE, "handle " + request.getHandle() + " has a link already");
        }
        if (request.getRole() == Role.SENDER && !request.hasInitialDeliveryCount()) {
            throw new Violation(AmqpError.INVALID_FIELD, "a sender's attach must have an initial-delivery-count");
        }
        int ours = handles.nextClearBit(0);
        if (ours > clientHandleMax) {
            throw new Violation(
                    ConnectionError.FRAMING_ERROR, "the client's own handle-max leaves no handle to answer with");
        }
        Link link = newLink(request, ours);
        handles.set(ours);
        links.put((int) request.getHandle(), link);
        link.open(request);
    }

    private Link newLink(Attach request, int handle) {
        if (request.getRole() == Role.RECEIVER) {
            return new SubscriberLink(this, handle, request);
        }
        Object terminus = request.getTarget();
        if (terminus instanceof Coordinator) {
            return new CoordinatorLink(this, handle, request);
        }
        return terminus instanceof Target target && target.getAddress() == null && !target.isDynamic()
                ? new RelayLink(this, handle, request)
                : new PublisherLink(this, handle, request);
    }

    void detach(Detach request) {
        Link link = link(request.getHandle());
        link.detached(request);
        links.remove((int) request.getHandle());
    }

    /** Both ends have detached. */
    void freeHandle(int handle) {
        handles.clear(handle);
    }

    void flow(Flow flow) {
        int inFlight = nextOutgoingId - (flow.hasNextIncomingId() ? (int) flow.getNextIncomingId() : 0);
        clientWindow = flow.getIncomingWindow() - Math.max(inFlight, 0);
        if (flow.hasHandle()) {
            link(flow.getHandle()).flow(flow);
        } else if (flow.getEcho()) {
            writeFlow(new Flow());
        }
        unblock();
    }

    boolean transfer(Transfer transfer, byte[] payload) {
        if (incoming.isShut()) {
            throw violation(SessionError.WINDOW_VIOLATION, "a transfer came while the session's window was shut");
        }
        if (!(link(transfer.getHandle()) instanceof InboundLink link)) {
            throw new Violation(AmqpError.NOT_ALLOWED, "a transfer came on a link on which the client receives");
        }
        if (!link.transfer(transfer, payload)) {
            return false;
        }
        incoming.received(payload.length);
        change();
        return true;
    }

    void disposition(Disposition disposition) {
        int span = disposition.hasLast() ? (int) (disposition.getLast() - disposition.getFirst()) : 0;
        if (span < 0) {
            throw new Violation(AmqpError.INVALID_FIELD, "a disposition's last id comes before its first");
        }
        // A publisher's settling needs no answer, as nothing is remembered of a message once it has its outcome.
        if (disposition.getRole() == Role.SENDER) {
            return;
        }
        long first = nextDeliveryId + (int) (disposition.getFirst() - nextDeliveryId);
        DeliveryState state = disposition.getState();
        Outcome outcome = Outcomes.outcome(state);
        if (state instanceof TransactionalState transactional) {
            retire(first, first + span + 1, transactional, disposition.getSettled());
        } else if (outcome != null || disposition.getSettled()) {
            if (!disposition.getSettled()) {
                unsettled
                        .within(first, first + span + 1, requireNonNull(outcome))
                        .forEach(run -> run.link().settleAfterSync(run));
            }
            unsettled.settle(first, first + span + 1, new Verdict(outcome, Outcomes.reason(state), null));
        }
        change();
        unblock();
    }

    private void retire(long first, long end, TransactionalState state, boolean settled) {
        OpenTransaction transaction =
                connection.transactions.find(state.getTxnId()).orElse(null);
        if (transaction == null) {
            unsettled.linksOf(first, end).forEach(link -> link.close(Transactions.UNKNOWN_ID));
            return;
        }
        var verdict =
                new Verdict(Outcomes.outcome(state.getOutcome()), Outcomes.reason(state.getOutcome()), transaction);
        if (!settled && verdict.outcome() == null) {
            return;
        }
        long found = settled ? unsettled.settle(first, end, verdict) : unsettled.mark(first, end, verdict);
        if (!settled) {
            transaction.markedIn(this);
        }
        // Such deliveries are back in their store, and a commit would claim to have consumed them.
        if (found < end - first && unsettled.mayHaveGivenBack(first, end)) {
            transaction.failForClosedLink();
        }
    }

    private Link link(long handle) {
        Link link = links.get((int) handle);
        if (link == null) {
            throw violation(SessionError.UNATTACHED_HANDLE, "handle " + handle + " has no link");
        }
        return link;
    }

    /** The specification ends the session with such an error. The connection follows. */
    private Violation violation(Symbol condition, String description) {
        var violation = new Violation(condition, description);
        write(new End().setError(output.condition(violation.error())));
        return violation;
    }

    boolean mayTransfer() {
        return clientWindow > 0;
    }

    /** Until the client opens its window or settles something, or memory has come free. */
    void block(SubscriberLink link) {
        blocked.add(link);
    }

    void forget(SubscriberLink link) {
        blocked.remove(link);
        unblock();
    }

    void unblock() {
        if (!blocked.isEmpty() && mayTransfer()) {
            blocked.forEach(SubscriberLink::queue);
            blocked.clear();
        }
    }

    long takeDeliveryId() {
        change();
        return nextDeliveryId++;
    }

    void transferred() {
        nextOutgoingId++;
        clientWindow--;
    }

    void write(Performative performative) {
        output.write(channel, performative);
    }

    /** Adds the session's state to a link's. */
    void writeFlow(Flow flow) {
        write(flow.setNextIncomingId(incoming.nextId())
                .setIncomingWindow(incoming.announce())
                .setNextOutgoingId(nextOutgoingId)
                .setOutgoingWindow(Integer.MAX_VALUE));
    }

    /** Tells the client that its outcome of the deliveries from {@code first} up to {@code end} is final. */
    void settle(long first, long end, Outcome outcome) {
        if (!ended) {
            writeDisposition(Role.SENDER, (int) first, (int) end - 1, true, Outcomes.state(outcome));
        }
    }

    void writeDisposition(Role role, int first, int last, boolean settled, DeliveryState state) {
        var disposition = new Disposition()
                .setRole(role)
                .setFirst(first)
                .setSettled(settled)
                .setState(state);
        write(first == last ? disposition : disposition.setLast(last));
    }

    void change() {
        if (!changed) {
            changed = true;
            connection.atBatchEnd(this);
        }
    }

    void endBatch() {
        changed = false;
        unsettled.charge();
        if (!ended && incoming.isWorthAnnouncing()) {
            writeFlow(new Flow());
        }
    }

    boolean isEnded() {
        return ended;
    }

    void checkRights() {
        links.values().forEach(Link::checkRight);
    }

    boolean hasPartialMessageIn(OpenTransaction transaction) {
        return links.values().stream()
                .anyMatch(link -> link instanceof InboundLink inbound && inbound.hasPartialMessageIn(transaction));
    }

    boolean consumes() {
        return links.values().stream().anyMatch(SubscriberLink.class::isInstance);
    }

    void dropPartialMessages() {
        for (Link link : links.values()) {
            if (link instanceof InboundLink publisher) {
                publisher.dropPartialMessage();
            }
        }
    }

    /** It is called again if it throws. */
    void end(EndCause cause) {
        ended = true;
        blocked.clear();
        List.copyOf(detachedConsumers).forEach(link -> link.forget(cause));
        links.values().forEach(link -> link.forget(cause));
        links.clear();
        unsettled.charge();
    }
}
