package io.trunkline.amqp.internal.connection;

import io.trunkline.amqp.internal.incoming.DestinationPublisher;
import io.trunkline.amqp.internal.incoming.IncomingLink;
import io.trunkline.amqp.internal.incoming.IncomingMemory;
import io.trunkline.amqp.internal.incoming.IncomingWindow;
import io.trunkline.amqp.internal.limits.LinkQuota;
import io.trunkline.amqp.internal.limits.ListenerCounters;
import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.amqp.internal.link.AmqpLink;
import io.trunkline.amqp.internal.link.AmqpLinkContext;
import io.trunkline.amqp.internal.link.DeferredStep;
import io.trunkline.amqp.internal.link.DynamicNodes;
import io.trunkline.amqp.internal.link.LinkNames;
import io.trunkline.amqp.internal.login.ClientIdentity;
import io.trunkline.amqp.internal.outgoing.SourceReader;
import io.trunkline.amqp.internal.outgoing.SourceResolver;
import io.trunkline.amqp.internal.outgoing.SubscriberLink;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.amqp.internal.transaction.ConnectionTransactions;
import io.trunkline.amqp.internal.transaction.HeldMessageSender;
import io.trunkline.amqp.internal.transaction.OpenTransaction;
import io.trunkline.amqp.internal.transaction.TransactionMemory;
import io.trunkline.amqpengine.spi.frame.AmqpFrameWriter;
import io.trunkline.amqpengine.spi.frame.FrameFormat;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import io.trunkline.amqpengine.spi.frame.ServerFrameReader;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.LongPredicate;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** An AMQP connection: its sessions, and the work that is put off until the end of a batch. */
public final class AmqpConnection implements ServerFrameReader.Receiver {
    private static final int LEAST_CLIENT_TIMEOUT_MILLIS = 100;

    /** After this many links' turns at writing, the lane's other connections have theirs. */
    private static final int TURNS_PER_BATCH = 32;

    /** The socket that carries the connection. */
    public interface Socket {
        /** The open frames have been exchanged. The client's timeout is 0 if it has none. */
        void startTimers(long clientTimeoutMillis);

        /** Puts the end of the batch behind whatever else waits for the lane. */
        void queueBatchEnd();

        void close(@Nullable LinkError error, @Nullable Map<Symbol, Object> info, EndCause why);
    }

    private final ListenerContext listener;
    private final ListenerLimits limits;
    private final ListenerCounters counters;
    private final ClientIdentity client;
    private final Socket socket;
    private final ConnectionExecutor executor;
    private final AmqpFrameWriter output;
    private final IncomingMemory incomingMemory;
    private final ConnectionTransactions transactions;
    private final DynamicNodes dynamicNodes;
    private final LinkFactory links;
    private final Map<Integer, AmqpSession> sessions = new HashMap<>();
    private final BitSet channels = new BitSet();
    private final ArrayDeque<DeferredStep> linkReports = new ArrayDeque<>();
    private final ArrayDeque<SubscriberLink> writers = new ArrayDeque<>();
    private final ArrayDeque<DeferredStep> sessionUpdates = new ArrayDeque<>();

    private ContainerClaims.@Nullable Claim claim;
    private Runnable unlist = () -> {};
    private int rulesVersion;
    private int clientChannelMax;
    private boolean openSent;
    private boolean open;

    public AmqpConnection(
            ListenerContext listener,
            ClientIdentity client,
            Socket socket,
            ConnectionExecutor executor,
            AmqpFrameWriter output,
            LongPredicate isTimestamp) {
        this.listener = listener;
        this.client = client;
        this.socket = socket;
        this.executor = executor;
        this.output = output;
        limits = listener.limits();
        counters = listener.counters();
        incomingMemory = new IncomingMemory(
                listener.memory(),
                listener.partials(),
                counters.incomingBytes,
                limits.memoryWaitMillis(),
                this::consumes);
        var transactionMemory = new TransactionMemory(listener.memory(), counters.transactionBytes);
        transactions = new ConnectionTransactions(
                listener.addresses()::brokerServices,
                executor,
                client,
                limits,
                counters,
                transactionMemory,
                this::sendHeld);
        dynamicNodes = new DynamicNodes(counters.deletedTemporaries);
        links = linkFactory(isTimestamp);
    }

    private LinkFactory linkFactory(LongPredicate isTimestamp) {
        var quota = new LinkQuota(counters.links, limits.links());
        var names = new LinkNames(client, executor, listener.containers().links);
        var link = new AmqpLinkContext(executor, client, listener.addresses(), quota, names, dynamicNodes, linkReports);
        var reader = new SourceReader(client, listener.addresses()::brokerServices, isTimestamp);
        var sources = new SourceResolver.Context(reader, dynamicNodes, this::releaseDetachedConsumers);
        var publishers = new DestinationPublisher.Context(
                executor, client, incomingMemory, listener.lingering(), counters, limits.memoryWaitMillis());
        return new LinkFactory(
                new IncomingLink.Context(
                        link, incomingMemory, transactions, limits, counters, publishers, this::hasPartialMessageIn),
                new SubscriberLink.Context(link, sources, writers, counters.sent, limits.detachedLinkTimeoutMillis()));
    }

    private CompletableFuture<Optional<String>> sendHeld(String address, ArrayDeque<Message> messages) {
        return new HeldMessageSender(address, messages, client.caller(), listener.counters())
                .send(
                        listener.addresses(),
                        listener.lanes().group(),
                        listener.limits().memoryWaitMillis());
    }

    public boolean awaitsCommits() {
        return transactions.awaitsOutcomes();
    }

    public void closeControlLinksInDoubt(String reason) {
        transactions.closeControlLinksInDoubt(reason);
    }

    /** After the end, when there are no more batches that would do so. */
    public void returnFreedMemory() {
        incomingMemory.endBatch();
    }

    public boolean isOpen() {
        return open;
    }

    public boolean waitsForMemory() {
        return incomingMemory.isWaiting();
    }

    private boolean consumes() {
        return sessions.values().stream().anyMatch(AmqpSession::consumes);
    }

    private boolean hasPartialMessageIn(OpenTransaction transaction) {
        return sessions.values().stream().anyMatch(session -> session.hasPartialMessageIn(transaction));
    }

    /** A subscription cannot be deleted while they hold its deliveries. */
    private void releaseDetachedConsumers(SubscriptionName name) {
        sessions.values().forEach(session -> session.outgoing.releaseDetachedConsumers(name));
    }

    /** Applies any change of users or rights to what is open. */
    public void followRules() {
        int version = listener.rulesVersion().get();
        if (version != rulesVersion) {
            rulesVersion = version;
            if (open) {
                client.checkUser();
                sessions.values().forEach(AmqpSession::checkRights);
            }
        }
    }

    @Override
    public boolean receive(int channel, Performative performative, byte[] payload) {
        incomingMemory.nextFrame();
        if (channel >= limits.sessionsPerConnection()) {
            throw new ProtocolViolation(
                    ConnectionError.FRAMING_ERROR,
                    "channel " + channel + " is past the limit of " + limits.sessionsPerConnection() + " sessions");
        }
        if (open == (performative instanceof Open)) {
            throw new ProtocolViolation(AmqpError.ILLEGAL_STATE, "a connection has one open frame, which comes first");
        }
        if (performative instanceof Transfer transfer) {
            return session(channel).transfer(transfer, payload);
        }
        switch (performative.getPerformativeType()) {
            case DISPOSITION -> session(channel).outgoing.disposition((Disposition) performative);
            case FLOW -> session(channel).flow((Flow) performative);
            case ATTACH -> session(channel).attach((Attach) performative);
            case DETACH -> session(channel).detach((Detach) performative);
            case BEGIN -> begin(channel, (Begin) performative);
            case END -> endSession(channel, (End) performative);
            case OPEN -> open(channel, (Open) performative);
            default -> socket.close(null, null, AmqpLink.causeOf(((Close) performative).getError()));
        }
        return true;
    }

    private void open(int channel, Open request) {
        if (channel != 0) {
            throw new ProtocolViolation(ConnectionError.FRAMING_ERROR, "the open frame must come on channel 0");
        }
        if (request.getMaxFrameSize() < FrameFormat.LEAST_FRAME_BYTES) {
            throw new ProtocolViolation(
                    AmqpError.INVALID_FIELD, "max-frame-size must be at least " + FrameFormat.LEAST_FRAME_BYTES);
        }
        if (request.getIdleTimeout() > 0 && request.getIdleTimeout() < LEAST_CLIENT_TIMEOUT_MILLIS) {
            throw new ProtocolViolation(
                    AmqpError.INVALID_FIELD, "idle-time-out must be at least " + LEAST_CLIENT_TIMEOUT_MILLIS + " ms");
        }
        client.checkUser();
        admit(counters.connections, limits.connections(), "connections (MaxConnections)");
        open = true;
        ContainerClaims.Policy policy = ContainerClaims.Policy.of(request);
        client.opened(request, policy != ContainerClaims.Policy.SHARE);
        clientChannelMax = request.getChannelMax();
        output.limitFrames(request.getMaxFrameSize());
        claimContainer(policy);
        unlist = listener.addresses().connectionOpened(client.caller());
        writeOpen(FailoverList.addTo(
                Map.of(ClientIdentity.PRODUCT, "Trunkline"), listener.addresses(), request.getMaxFrameSize()));
        socket.startTimers(request.getIdleTimeout());
    }

    private void claimContainer(ContainerClaims.Policy policy) {
        var wanted = new ContainerClaims.Claim(
                client.caller().container(), client.caller().user(), policy, this::displace);
        List<ContainerClaims.Claim> displaced = listener.containers()
                .claim(wanted)
                .orElseThrow(() -> new ProtocolViolation(
                        AmqpError.INVALID_FIELD,
                        "another connection has the container id (client id) '" + wanted.container()
                                + "'; close that one, or choose another id",
                        "container-id"));
        claim = wanted;
        if (!displaced.isEmpty()) {
            // Their subscriptions must be free before this client asks for them.
            executor.suspendUntil(
                    CompletableFuture.allOf(
                            displaced.stream().map(old -> old.displace().get()).toArray(CompletableFuture<?>[]::new)),
                    (done, failure) -> {});
        }
    }

    /** From any thread: gives way to a newer connection with the same container id. */
    private CompletableFuture<Void> displace() {
        return executor.submit(() -> socket.close(
                LinkError.locked("a newer connection has this container id"),
                Map.of(Symbol.valueOf("sole-connection-enforcement"), true),
                EndCause.NODE));
    }

    private void writeOpen(Map<Symbol, Object> properties) {
        openSent = true;
        Open ours = new Open()
                .setContainerId(listener.containerId())
                .setMaxFrameSize(limits.frameBytes())
                .setChannelMax(limits.sessionsPerConnection() - 1)
                .setIdleTimeout((limits.idleTimeoutMillis() + 1L) / 2)
                .setOfferedCapabilities(
                        Symbol.valueOf("ANONYMOUS-RELAY"),
                        Symbol.valueOf("DELAYED_DELIVERY"),
                        Symbol.valueOf("SHARED-SUBS"),
                        ContainerClaims.SOLE_CONNECTION)
                .setProperties(properties);
        output.write(0, ours);
    }

    public void writeClose(@Nullable LinkError error, @Nullable Map<Symbol, Object> info) {
        if (!openSent) {
            writeOpen(Map.of(Symbol.valueOf("amqp:connection-establishment-failed"), true));
        }
        var condition = error == null ? null : output.condition(error.condition(), error.description(), info);
        output.write(0, new Close().setError(condition));
    }

    private void begin(int channel, Begin request) {
        if (sessions.containsKey(channel) || request.hasRemoteChannel()) {
            throw new ProtocolViolation(
                    AmqpError.ILLEGAL_STATE, "the begin on channel " + channel + " is a second one, or answers none");
        }
        int ours = channels.nextClearBit(0);
        if (ours > clientChannelMax) {
            throw new ProtocolViolation(
                    ConnectionError.FRAMING_ERROR, "the client's own channel-max leaves no channel to answer on");
        }
        admit(counters.sessions, limits.links(), "sessions (MaxLinks)");
        channels.set(ours);
        // When a window reopens and lets out 128 KB or more, Qpid JMS 2.10 leaves the end of it unflushed until it next
        // has something to say, and a send then hangs. So its window never shuts.
        var window = new IncomingWindow(incomingMemory.windowBytes(), limits.frameBytes(), client.isQpidJms());
        var session = new AmqpSession(
                output, window, sessionUpdates, transactions, listener.memory(), links, limits.linksPerSession());
        sessions.put(channel, session);
        session.begin(channel, request, ours);
    }

    private void endSession(int channel, End request) {
        AmqpSession session = session(channel);
        EndCause cause = AmqpLink.causeOf(request.getError());
        transactions.rollBack(session.endpoint::equals, cause);
        session.end(cause);
        dynamicNodes.sessionEnded(session.endpoint);
        sessions.remove(channel);
        channels.clear(session.endpoint.channel());
        counters.sessions.decrementAndGet();
        session.endpoint.write(new End());
    }

    private AmqpSession session(int channel) {
        AmqpSession session = sessions.get(channel);
        if (session == null) {
            throw new ProtocolViolation(AmqpError.ILLEGAL_STATE, "channel " + channel + " has no session");
        }
        return session;
    }

    private static void admit(AtomicInteger count, int limit, String what) {
        if (!ListenerCounters.admit(count, limit)) {
            throw new ProtocolViolation(AmqpError.RESOURCE_LIMIT_EXCEEDED, ListenerLimits.reached(limit + " " + what));
        }
    }

    public void endBatch() {
        followRules();
        for (int turn = 0; turn < TURNS_PER_BATCH && !writers.isEmpty() && output.hasRoom(); turn++) {
            writers.remove().takeTurn();
        }
        DeferredStep.runAll(linkReports);
        DeferredStep.runAll(sessionUpdates);
        incomingMemory.endBatch();
        if (!writers.isEmpty() && output.hasRoom()) {
            socket.queueBatchEnd();
        }
    }

    /** Nobody says when memory comes free elsewhere, or when a client stops in the middle of a large message. */
    public void reviewMemory() {
        sessions.values().forEach(session -> session.outgoing.unblock());
        if (incomingMemory.keepsOthersWaiting()) {
            sessions.values().forEach(AmqpSession::dropPartialMessages);
        }
    }

    /** May be called again, and then finishes what is left. */
    public void end(EndCause cause) {
        writers.clear();
        transactions.rollBack(session -> true, cause);
        sessions.values().forEach(session -> session.end(cause));
        counters.sessions.addAndGet(-sessions.size());
        sessions.clear();
        dynamicNodes.deleteAll();
        unlist.run();
        unlist = () -> {};
        if (claim != null) {
            listener.containers().release(claim);
            claim = null;
        }
        incomingMemory.nextFrame();
        incomingMemory.endBatch();
        if (open) {
            open = false;
            counters.connections.decrementAndGet();
        }
    }

    /** After the end, if an error may have lost track of messages: frees all that is still charged to the connection. */
    public void freeRemainingMemory() {
        listener.lingering().abandon(executor);
        transactions.freeAll();
        incomingMemory.releaseAll();
    }
}
