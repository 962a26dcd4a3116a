package io.trunkline.amqp.internal;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import io.trunkline.security.spi.Right;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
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
final class Connection implements FrameReader.Receiver {
    private static final int LEAST_CLIENT_TIMEOUT_MILLIS = 100;

    private static final Symbol PRODUCT = Symbol.valueOf("product");

    /** After this many links' turns at writing, the lane's other connections have theirs. */
    private static final int TURNS_PER_BATCH = 32;

    /** A refused link is remembered until its client detaches it, also past the limit on links. */
    private static final int MOST_UNCOUNTED_LINKS = 64;

    final Shared shared;
    final Wire wire;
    final Output output;
    final Intake intake;
    final LongPredicate isTimestamp;
    final Transactions transactions = new Transactions(this);
    final Temporaries temporaries;
    final LinkNames linkNames;

    private final Map<Integer, Session> sessions = new HashMap<>();
    private final BitSet channels = new BitSet();
    private final ArrayDeque<Link> changed = new ArrayDeque<>();
    private final ArrayDeque<SubscriberLink> writers = new ArrayDeque<>();
    private final ArrayDeque<Session> windows = new ArrayDeque<>();

    private String user = Caller.ANONYMOUS;
    private String givenName = Caller.ANONYMOUS;
    private @Nullable Identity identity;
    private Containers.@Nullable Claim claim;
    private Runnable unlist = () -> {};
    private int rulesVersion;
    private int clientChannelMax;
    private int uncountedLinks;
    private boolean qpidJms;
    private boolean openSent;
    private boolean open;

    Connection(Shared shared, Wire wire, Output output, LongPredicate isTimestamp) {
        this.shared = shared;
        this.wire = wire;
        this.output = output;
        this.isTimestamp = isTimestamp;
        intake = new Intake(shared);
        temporaries = new Temporaries(shared.figures());
        linkNames = new LinkNames(this);
    }

    boolean isOpen() {
        return open;
    }

    boolean waitsForMemory() {
        return intake.isWaiting();
    }

    /**
     * When a window reopens and lets out 128 KB or more, Qpid JMS 2.10 leaves the end of it unflushed until it next has
     * something to say, and a send then hangs.
     */
    boolean stallsOnWindows() {
        return qpidJms;
    }

    boolean isQpidJms() {
        return qpidJms;
    }

    /** Whether the client may have settlements to send, which could be what a store is waiting for. */
    boolean consumes() {
        return sessions.values().stream().anyMatch(Session::consumes);
    }

    boolean hasPartialMessageIn(OpenTransaction transaction) {
        return sessions.values().stream().anyMatch(session -> session.hasPartialMessageIn(transaction));
    }

    /** A subscription cannot be deleted while they hold its deliveries. */
    void releaseDetachedConsumers(SubscriptionName name) {
        sessions.values().stream()
                .flatMap(session -> session.detachedConsumers.stream())
                .filter(link -> link.consumesFrom(name))
                .toList()
                .forEach(link -> link.finish(EndCause.CLIENT_REQUEST));
    }

    void dropped(DroppedMessages.Reason reason, int count, String detail) {
        shared.figures().dropped.add(reason, count, "client " + caller().description(), detail);
    }

    void loggedIn(String admitted, String given) {
        user = admitted;
        givenName = given;
    }

    Identity identity() {
        return requireNonNull(identity);
    }

    Caller caller() {
        return identity().caller();
    }

    Optional<LinkError> refusal(Right right, String address) {
        return shared.guard().rules().refusal(caller(), right, Termini.withoutOptions(address));
    }

    /** Applies any change of users or rights to what is open. */
    void followRules() {
        int version = shared.rulesVersion().get();
        if (version != rulesVersion) {
            rulesVersion = version;
            if (open) {
                checkUser();
                sessions.values().forEach(Session::checkRights);
            }
        }
    }

    private void checkUser() {
        if (!shared.guard().rules().knows(user)) {
            throw new Violation(AmqpError.UNAUTHORIZED_ACCESS, "user '" + user + "' has been removed");
        }
    }

    @Override
    public boolean receive(int channel, Performative performative, byte[] payload) {
        intake.nextFrame();
        if (channel >= shared.limits().sessionsPerConnection()) {
            throw new Violation(
                    ConnectionError.FRAMING_ERROR,
                    "channel " + channel + " is past the limit of "
                            + shared.limits().sessionsPerConnection() + " sessions");
        }
        if (open == (performative instanceof Open)) {
            throw new Violation(AmqpError.ILLEGAL_STATE, "a connection has one open frame, which comes first");
        }
        if (performative instanceof Transfer transfer) {
            return session(channel).transfer(transfer, payload);
        }
        switch (performative.getPerformativeType()) {
            case DISPOSITION -> session(channel).disposition((Disposition) performative);
            case FLOW -> session(channel).flow((Flow) performative);
            case ATTACH -> session(channel).attach((Attach) performative);
            case DETACH -> session(channel).detach((Detach) performative);
            case BEGIN -> begin(channel, (Begin) performative);
            case END -> endSession(channel, (End) performative);
            case OPEN -> open(channel, (Open) performative);
            default -> wire.close(null, null, Link.causeOf(((Close) performative).getError()));
        }
        return true;
    }

    private void open(int channel, Open request) {
        if (channel != 0) {
            throw new Violation(ConnectionError.FRAMING_ERROR, "the open frame must come on channel 0");
        }
        if (request.getMaxFrameSize() < Limits.LEAST_FRAME_BYTES) {
            throw new Violation(AmqpError.INVALID_FIELD, "max-frame-size must be at least " + Limits.LEAST_FRAME_BYTES);
        }
        if (request.getIdleTimeout() > 0 && request.getIdleTimeout() < LEAST_CLIENT_TIMEOUT_MILLIS) {
            throw new Violation(
                    AmqpError.INVALID_FIELD, "idle-time-out must be at least " + LEAST_CLIENT_TIMEOUT_MILLIS + " ms");
        }
        checkUser();
        if (!Figures.admit(shared.figures().connections, shared.limits().connections())) {
            throw overLimit(shared.limits().connections() + " connections (MaxConnections)");
        }
        open = true;
        Containers.Policy policy = Containers.Policy.of(request);
        String container = Objects.requireNonNullElse(request.getContainerId(), "");
        identity =
                new Identity(user, givenName, container, policy != Containers.Policy.SHARE, wire.host(), wire.peer());
        qpidJms = request.hasProperties()
                && "QpidJMS".equals(request.getProperties().get(PRODUCT));
        clientChannelMax = request.getChannelMax();
        output.limitFrames(request.getMaxFrameSize());
        claimContainer(policy);
        unlist = shared.addresses().connectionOpened(caller());
        writeOpen(FailoverList.addTo(Map.of(PRODUCT, "Trunkline"), shared.addresses(), request.getMaxFrameSize()));
        wire.startTimers(request.getIdleTimeout());
    }

    private void claimContainer(Containers.Policy policy) {
        var wanted = new Containers.Claim(caller().container(), user, policy, wire);
        List<Containers.Claim> displaced = shared.containers()
                .claim(wanted)
                .orElseThrow(() -> new Violation(
                        AmqpError.INVALID_FIELD,
                        "another connection has the container id (client id) '" + wanted.container()
                                + "'; close that one, or choose another id",
                        "container-id"));
        claim = wanted;
        if (!displaced.isEmpty()) {
            // Their subscriptions must be free before this client asks for them.
            wire.suspendUntil(
                    CompletableFuture.allOf(
                            displaced.stream().map(old -> old.wire().displace()).toArray(CompletableFuture<?>[]::new)),
                    (done, failure) -> {});
        }
    }

    private void writeOpen(Map<Symbol, Object> properties) {
        openSent = true;
        Limits limits = shared.limits();
        output.write(
                0,
                new Open()
                        .setContainerId(shared.containerId())
                        .setMaxFrameSize(limits.frameBytes())
                        .setChannelMax(limits.sessionsPerConnection() - 1)
                        .setIdleTimeout((limits.idleTimeoutMillis() + 1L) / 2)
                        .setOfferedCapabilities(
                                Symbol.valueOf("ANONYMOUS-RELAY"),
                                Symbol.valueOf("DELAYED_DELIVERY"),
                                Symbol.valueOf("SHARED-SUBS"),
                                Containers.SOLE_CONNECTION)
                        .setProperties(properties));
    }

    void writeClose(@Nullable LinkError error, @Nullable Map<Symbol, Object> info) {
        if (!openSent) {
            writeOpen(Map.of(Symbol.valueOf("amqp:connection-establishment-failed"), true));
        }
        output.write(0, new Close().setError(error == null ? null : output.condition(error, info)));
    }

    private void begin(int channel, Begin request) {
        if (sessions.containsKey(channel) || request.hasRemoteChannel()) {
            throw new Violation(
                    AmqpError.ILLEGAL_STATE, "the begin on channel " + channel + " is a second one, or answers none");
        }
        int ours = channels.nextClearBit(0);
        if (ours > clientChannelMax) {
            throw new Violation(
                    ConnectionError.FRAMING_ERROR, "the client's own channel-max leaves no channel to answer on");
        }
        if (!Figures.admit(shared.figures().sessions, shared.limits().links())) {
            throw overLimit(shared.limits().links() + " sessions (MaxLinks)");
        }
        channels.set(ours);
        var session = new Session(this, ours, request);
        sessions.put(channel, session);
        session.writeBegin(channel);
    }

    private void endSession(int channel, End request) {
        Session session = session(channel);
        EndCause cause = Link.causeOf(request.getError());
        transactions.rollBack(session::equals, cause);
        session.end(cause);
        temporaries.sessionEnded(session);
        sessions.remove(channel);
        channels.clear(session.channel);
        shared.figures().sessions.decrementAndGet();
        output.write(session.channel, new End());
    }

    private Session session(int channel) {
        Session session = sessions.get(channel);
        if (session == null) {
            throw new Violation(AmqpError.ILLEGAL_STATE, "channel " + channel + " has no session");
        }
        return session;
    }

    /** Returns whether the link is within the limit, and so to be counted off in the listener's figures. */
    boolean countLink() {
        if (Figures.admit(shared.figures().links, shared.limits().links())) {
            return true;
        }
        if (++uncountedLinks > MOST_UNCOUNTED_LINKS) {
            throw overLimit(shared.limits().links() + " links (MaxLinks)");
        }
        return false;
    }

    void forgetLink(boolean counted) {
        if (counted) {
            shared.figures().links.decrementAndGet();
        } else {
            uncountedLinks--;
        }
    }

    static Violation overLimit(String limit) {
        return new Violation(AmqpError.RESOURCE_LIMIT_EXCEEDED, "the listener has its limit of " + limit);
    }

    void atBatchEnd(Link link) {
        changed.add(link);
    }

    void atBatchEnd(Session session) {
        windows.add(session);
    }

    void queueWriter(SubscriberLink link) {
        writers.add(link);
    }

    void dropWriter(SubscriberLink link) {
        writers.remove(link);
    }

    void endBatch() {
        followRules();
        for (int turn = 0; turn < TURNS_PER_BATCH && !writers.isEmpty() && output.hasRoom(); turn++) {
            writers.remove().takeTurn();
        }
        while (!changed.isEmpty()) {
            changed.remove().endBatch();
        }
        while (!windows.isEmpty()) {
            windows.remove().endBatch();
        }
        intake.endBatch();
        if (!writers.isEmpty() && output.hasRoom()) {
            wire.queueBatchEnd();
        }
    }

    /** Nobody says when memory comes free elsewhere, or when a client stops in the middle of a large message. */
    void reviewMemory() {
        sessions.values().forEach(Session::unblock);
        if (intake.keepsOthersWaiting()) {
            sessions.values().forEach(Session::dropPartialMessages);
        }
    }

    /** May be called again, and then finishes what is left. */
    void end(EndCause cause) {
        writers.clear();
        transactions.rollBack(session -> true, cause);
        sessions.values().forEach(session -> session.end(cause));
        shared.figures().sessions.addAndGet(-sessions.size());
        sessions.clear();
        temporaries.deleteAll();
        unlist.run();
        unlist = () -> {};
        if (claim != null) {
            shared.containers().release(claim);
            claim = null;
        }
        intake.nextFrame();
        intake.endBatch();
        if (open) {
            open = false;
            shared.figures().connections.decrementAndGet();
        }
    }

    /** After the end, if an error may have lost track of messages: frees all that is still charged to the connection. */
    void freeRemainingMemory() {
        shared.lingering().abandon(this);
        transactions.freeAll();
        intake.releaseAll();
    }
}
