package io.trunkline.replication.internal;

import io.trunkline.broker.internal.cluster.Frame;
import io.trunkline.broker.internal.cluster.Gateway;
import io.trunkline.broker.internal.cluster.Line;
import io.trunkline.broker.internal.cluster.Reign;
import java.io.IOException;
import java.net.ProtocolException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import javax.net.ssl.SSLException;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.jspecify.annotations.Nullable;

/** Keeps the node's gateway on a line to the leader. One thread ticks it. */
final class Dialer {
    private static final long STANDING_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final Duration STANDING_PATIENCE = Duration.ofSeconds(2);
    private static final long SLOW_AFTER_MILLIS = 5_000;
    private static final long SLOW_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    /** The gateway's end of the line. Within one node the frames need no encoding. */
    private static final class Call implements Line {
        final String peer;
        final @Nullable PeerChannel channel;
        final CompletableFuture<Line> onward = new CompletableFuture<>();
        volatile boolean closed;
        volatile String problem = "";

        Call(String peer, @Nullable PeerChannel channel) {
            this.peer = peer;
            this.channel = channel;
        }

        /** The gateway may speak before the far end is there, but only for a moment. */
        @Override
        public void send(Frame frame) {
            onward.join().send(frame);
        }

        @Override
        public void close() {
            closed = true;
            onward.join().close();
            if (channel != null) {
                channel.close();
            }
        }
    }

    private final Gateway gateway;
    private final String group;
    private volatile @Nullable Call call;
    private volatile String lastFailure = "";
    private @Nullable Line gatewayEnd;
    private @Nullable Future<Standing> asked;
    private long askedAtNanos;
    private long dialledAtNanos;
    private int turn;

    Dialer(Gateway gateway, String group) {
        this.gateway = gateway;
        this.group = group;
    }

    /** The id of the leader that serves the gateway, or nothing. */
    String leader() {
        Call current = call;
        return current == null || current.closed || gateway.leader().isEmpty() ? "" : current.peer;
    }

    /** Of a connection that failed for more than the peer's absence, or nothing. */
    String lastFailure() {
        return lastFailure;
    }

    /** Why the leader has committed nothing for a long time, as it last said, or nothing. */
    String leadersProblem() {
        Call current = call;
        return current == null || current.closed || current.problem.isEmpty()
                ? ""
                : "the leader " + AddressBook.find(current.peer).name() + " cannot go on, and no voter can take over: "
                        + current.problem;
    }

    /** A voter follows its Ratis. Any other node tries the candidates in turn, of which only the leader keeps the line. */
    void tick(String self, Optional<Replica> replica, Supplier<List<String>> candidates) {
        String followed =
                replica.filter(it -> it.counts(self)).map(Replica::leader).orElse("");
        Call current = call;
        if (current != null && !current.closed && (followed.isEmpty() || followed.equals(current.peer))) {
            return;
        }
        hangUp();
        Optional<Reign> own = replica.flatMap(Replica::reign);
        if (own.isPresent()) {
            connect(new Call(self, null), own.get()::accept);
        } else if (!followed.equals(self)
                && (gateway.cutOffMillis() < SLOW_AFTER_MILLIS || System.nanoTime() - dialledAtNanos > SLOW_NANOS)) {
            List<String> others =
                    candidates.get().stream().filter(it -> !it.equals(self)).toList();
            boolean trustsRatis = !followed.isEmpty();
            if (trustsRatis || !others.isEmpty()) {
                dial(trustsRatis ? followed : others.get(Math.floorMod(turn++, others.size())));
            }
        }
    }

    private void dial(String peer) {
        dialledAtNanos = System.nanoTime();
        var channel = new PeerChannel(group, peer);
        connect(new Call(peer, channel), fromLeader -> {
            var line = new StreamLine();
            channel.line(line.into(fromLeader, failure -> note(peer, failure)));
            return line;
        });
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

    private void connect(Call next, UnaryOperator<Line> farEnd) {
        call = next;
        gatewayEnd = gateway.connect(next);
        next.onward.complete(farEnd.apply(gatewayEnd));
    }

    /** What the leader has said since the last time, if anything. It is asked every second. */
    Optional<Standing> poll() {
        Future<Standing> answer = asked;
        Call current = call;
        if (answer == null
                && current != null
                && current.channel != null
                && !leader().isEmpty()
                && System.nanoTime() - askedAtNanos > STANDING_NANOS) {
            askedAtNanos = System.nanoTime();
            lastFailure = "";
            asked = current.channel.ask(Rpc.STANDING, Rpc.EMPTY, STANDING_PATIENCE);
        }
        if (answer == null || !answer.isDone()) {
            return Optional.empty();
        }
        asked = null;
        try {
            Standing standing = answer.get();
            if (current != null && current.peer.equals(standing.leader())) {
                current.problem = standing.problem();
            }
            return Optional.of(standing);
        } catch (ExecutionException | InterruptedException e) {
            return Optional.empty();
        }
    }

    /** Asks now, of a leader on another node. */
    Standing standing() throws IOException {
        Call current = call;
        if (current == null || current.channel == null) {
            throw new IOException("no leader is in reach");
        }
        return current.channel.call(Rpc.STANDING, Rpc.EMPTY, STANDING_PATIENCE, () -> true);
    }

    void hangUp() {
        if (gatewayEnd != null) {
            gatewayEnd.close();
        }
        gatewayEnd = null;
        call = null;
    }
}
