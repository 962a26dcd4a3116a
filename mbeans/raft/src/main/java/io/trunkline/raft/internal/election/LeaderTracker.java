package io.trunkline.raft.internal.election;

import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.internal.rpc.PeerChannel;
import io.trunkline.raft.internal.rpc.VoterCalls;
import io.trunkline.raft.internal.time.ResettableDeadline;
import io.trunkline.raft.spi.GroupStatus;
import io.trunkline.raft.spi.LeaderClient;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.jspecify.annotations.Nullable;

/** Finds the leader, keeps the node's {@link LeaderClient} connected to it, and asks it how the group is. One thread ticks it. */
public final class LeaderTracker {
    private static final Duration STATUS_PERIOD = Duration.ofSeconds(1);
    private static final Duration STATUS_PATIENCE = Duration.ofSeconds(2);
    private static final long SLOW_AFTER_MILLIS = 5_000;
    private static final Duration SLOW_PERIOD = Duration.ofMillis(250);

    /** One connection of the client. It has no channel if this node leads. */
    private static final class Call {
        final String peer;
        final @Nullable PeerChannel channel;

        volatile boolean closed;
        volatile String problem = "";

        Call(String peer, @Nullable PeerChannel channel) {
            this.peer = peer;
            this.channel = channel;
        }

        void close() {
            closed = true;
            if (channel != null) {
                channel.close();
            }
        }
    }

    private final LeaderClient client;
    private final ResettableDeadline nextStatus;
    private final ResettableDeadline nextSlowDial;
    private volatile @Nullable Call call;
    private volatile String lastFailure = "";

    private @Nullable Future<GroupStatus> asked;
    private int turn;

    public LeaderTracker(LeaderClient client, LongSupplier clockNanos) {
        this.client = client;
        nextStatus = new ResettableDeadline(clockNanos);
        nextSlowDial = new ResettableDeadline(clockNanos);
    }

    /** The id of the leader that serves the client, or nothing. */
    public String leader() {
        Call current = call;
        return current == null || current.closed || !client.isServed() ? "" : current.peer;
    }

    /** Of a connection that failed for more than the peer's absence, or nothing. */
    public String lastFailure() {
        return lastFailure;
    }

    /** Why the leader has committed nothing for a long time, as it last said, or nothing. */
    public String leadersProblem() {
        Call current = call;
        return current == null || current.closed || current.problem.isEmpty()
                ? ""
                : "the leader " + AddressBook.find(current.peer).name() + " cannot go on, and no voter can take over: "
                        + current.problem;
    }

    /**
     * A voter follows its Ratis. Any other node tries the candidates in turn, of which only the leader keeps the connection.
     *
     * @param followed the leader that this node's replica knows, if the node is a voter, or nothing
     * @param leads whether this node runs a {@code LeaderTerm}
     */
    public void tick(String group, String self, String followed, boolean leads, Supplier<List<String>> candidates) {
        Call current = call;
        if (current != null && !current.closed && (followed.isEmpty() || followed.equals(current.peer))) {
            return;
        }
        hangUp();
        if (leads) {
            var local = new Call(self, null);
            call = local;
            client.connectLocally(local::close);
        } else if (!followed.equals(self) && (client.cutOffMillis() < SLOW_AFTER_MILLIS || nextSlowDial.hasPassed())) {
            List<String> others =
                    candidates.get().stream().filter(it -> !it.equals(self)).toList();
            boolean trustsRatis = !followed.isEmpty();
            if (trustsRatis || !others.isEmpty()) {
                dial(group, trustsRatis ? followed : others.get(Math.floorMod(turn++, others.size())));
            }
        }
    }

    private void dial(String group, String peer) {
        nextSlowDial.setIn(SLOW_PERIOD);
        var channel = new PeerChannel(group, peer);
        var next = new Call(peer, channel);
        call = next;
        client.connect(channel.grpc(), group, failure -> note(peer, failure), next::close);
    }

    private void note(String peer, Throwable failure) {
        Throwable cause = failure.getCause();
        if (cause instanceof ProtocolException) {
            lastFailure = AddressBook.find(peer).name() + " cannot be used: " + cause.getMessage();
        } else if (cause instanceof SSLException
                || Status.fromThrowable(failure).getCode() == Status.Code.UNIMPLEMENTED) {
            lastFailure = AddressBook.find(peer).name()
                    + (cause == null ? " belongs to another group" : " fails at TLS: " + cause.getMessage());
        }
    }

    /** What the leader has said since the last time, if anything. It is asked every second. */
    public Optional<GroupStatus> poll() {
        Future<GroupStatus> answer = asked;
        Call current = call;
        if (answer == null
                && current != null
                && current.channel != null
                && !leader().isEmpty()
                && nextStatus.hasPassed()) {
            nextStatus.setIn(STATUS_PERIOD);
            lastFailure = "";
            asked = current.channel.ask(VoterCalls.STATUS, VoterCalls.EMPTY, STATUS_PATIENCE);
        }
        if (answer == null || !answer.isDone()) {
            return Optional.empty();
        }
        asked = null;
        try {
            GroupStatus status = answer.get();
            if (current != null && current.peer.equals(status.leader())) {
                current.problem = status.problem();
            }
            return Optional.of(status);
        } catch (ExecutionException | InterruptedException e) {
            return Optional.empty();
        }
    }

    /** Asks now, of a leader on another node. */
    public GroupStatus status() throws IOException {
        Call current = call;
        if (current == null || current.channel == null) {
            throw new IOException("no leader is in reach");
        }
        return current.channel.call(VoterCalls.STATUS, VoterCalls.EMPTY, STATUS_PATIENCE, () -> true);
    }

    public void hangUp() {
        client.disconnect();
        call = null;
    }
}
