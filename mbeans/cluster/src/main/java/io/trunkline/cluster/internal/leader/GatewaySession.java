package io.trunkline.cluster.internal.leader;

import io.trunkline.broker.spi.catalog.JournalCatalog;
import io.trunkline.cluster.internal.protocol.FramePieces;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.cluster.internal.protocol.HeartbeatMonitor;
import io.trunkline.cluster.internal.protocol.LeaderConnection;
import io.trunkline.journal.spi.Changes;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;

/** The leader's end of one gateway's connection. Its state belongs to the leader's lane. */
final class GatewaySession implements LeaderConnection {
    private static final System.Logger LOG = System.getLogger(GatewaySession.class.getName());
    private static final int PATIENCE_MILLIS = 5_000;

    final LeaderStores stores;
    final boolean inProcess;

    private final LeaderConnection toGateway;
    private final HeartbeatMonitor heartbeat;
    private final FramePieces.Joiner joiner;
    private final Map<Long, RemoteClientLink> links = new HashMap<>();
    private final Map<Long, OpenWork> transactions = new HashMap<>();
    /** Why transactions that lack some of their work cannot commit. */
    private final Map<Long, LinkError> incomplete = new HashMap<>();

    /** From the gateway's hello on, before which it has no links. */
    private volatile GatewayMemory gatewayMemory;

    private volatile boolean ended;

    private record OpenWork(Transaction transaction, TransactionReservations.Share memory) {}

    GatewaySession(LeaderStores stores, LeaderConnection toGateway) {
        this.stores = stores;
        this.toGateway = toGateway;
        inProcess = toGateway.isInProcess();
        joiner = new FramePieces.Joiner(stores.memory.limitBytes());
        gatewayMemory = new GatewayMemory(stores.memory, 0);
        heartbeat = new HeartbeatMonitor(stores.lane, toGateway, PATIENCE_MILLIS, this::end);
    }

    GatewayMemory gatewayMemory() {
        return gatewayMemory;
    }

    void tell(GatewayFrame frame) {
        if (!ended && !stores.isOver()) {
            toGateway.send(frame);
        }
    }

    @Override
    public void send(GatewayFrame frame) {
        heartbeat.hear();
        if (frame instanceof GatewayFrame.Piece piece) {
            joiner.add(piece);
            return;
        }
        GatewayFrame whole = joiner.complete(frame);
        execute(() -> {
            if (stores.isOver()) {
                end();
            } else if (!ended) {
                take(whole);
            }
        });
    }

    @Override
    public void close() {
        execute(this::end);
    }

    void execute(Runnable step) {
        try {
            stores.lane.execute(() -> {
                try {
                    step.run();
                } catch (RuntimeException e) {
                    LOG.log(Level.ERROR, "the leader drops a gateway's connection after a failure", e);
                    end();
                }
            });
        } catch (RejectedExecutionException e) {
            toGateway.close();
        }
    }

    private void take(GatewayFrame frame) {
        if (frame instanceof GatewayFrame.Open open) {
            open(open);
        } else if (frame instanceof GatewayFrame.OfLink ofLink) {
            pass(ofLink);
        } else if (frame instanceof GatewayFrame.Commit commit) {
            commit(commit.transaction());
        } else if (frame instanceof GatewayFrame.RollBack back) {
            rollBack(back.transaction(), back.cause(), null);
        } else if (frame instanceof GatewayFrame.Forget forget) {
            stores.outcomes.forget(forget.transaction());
        } else if (frame instanceof GatewayFrame.Call call) {
            stores.adminCalls.dispatch(call, answer -> tell(gatewayMemory.hold(answer)));
        } else if (frame instanceof GatewayFrame.Received received) {
            gatewayMemory.received(received.call());
        } else if (frame instanceof GatewayFrame.Unwritten unwritten) {
            gatewayMemory.setStaleBytes(unwritten.bytes());
        } else if (frame instanceof GatewayFrame.Hello hello) {
            gatewayMemory = new GatewayMemory(stores.memory, hello.memoryBytes());
            greet(hello.gateway());
        }
    }

    /** A leader that is deposed, and does not know it yet, must not tell a gateway what became of its work. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void greet(long gateway) {
        stores.journal
                .commit(new Changes())
                .thenRun(() -> execute(() -> {
                    if (!ended) {
                        stores.welcome(gateway, this);
                    }
                }));
    }

    private void open(GatewayFrame.Open open) {
        RemoteClientLink remote = RemoteClientLink.of(this, open);
        links.put(open.link(), remote);
        Attach request = open.request();
        Optional<JournalCatalog.Found> store = stores.catalog.find(request.address());
        if (open.storeKey() != 0
                && store.filter(it -> it.key() == open.storeKey()).isEmpty()) {
            remote.closed(LinkError.deleted("'" + request.address() + "' was deleted"));
        } else {
            store.map(JournalCatalog.Found::destination)
                    .orElse(stores.catalog.firstUse(open.mayCreate()))
                    .attach(request, remote.client());
        }
    }

    private void pass(GatewayFrame.OfLink frame) {
        RemoteClientLink remote =
                frame instanceof GatewayFrame.Detach ? links.remove(frame.link()) : links.get(frame.link());
        long number = frame instanceof GatewayFrame.Send send
                ? send.transaction()
                : frame instanceof GatewayFrame.Settle settle ? settle.transaction() : GatewayFrame.NO_TRANSACTION;
        if (remote == null) {
            if (number != GatewayFrame.NO_TRANSACTION) {
                incomplete.putIfAbsent(number, LinkError.stopped("some of its work came on a link that had ended"));
            }
        } else if (number == GatewayFrame.NO_TRANSACTION) {
            remote.take(frame, null);
        } else {
            passInTransaction(remote, frame, number);
        }
    }

    /** Messages that a transaction has no room for still get their receipts in order, and are then let go of. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void passInTransaction(RemoteClientLink remote, GatewayFrame.OfLink frame, long number) {
        OpenWork work = transactions.computeIfAbsent(
                number, unused -> new OpenWork(stores.catalog.begin(), stores.transactionMemory.new Share(inProcess)));
        if (frame instanceof GatewayFrame.Send send) {
            LinkError noRoom =
                    incomplete.computeIfAbsent(number, unused -> work.memory().hold(send.messages()));
            if (noRoom != null) {
                Transaction discarded = stores.catalog.begin();
                remote.take(frame, discarded);
                discarded.rollBack(EndCause.NODE);
                return;
            }
        }
        remote.take(frame, work.transaction());
    }

    void forget(long link) {
        links.remove(link);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void commit(long number) {
        if (incomplete.containsKey(number)) {
            rollBack(number, EndCause.NODE, incomplete.get(number));
            return;
        }
        Optional<OpenWork> work = Optional.ofNullable(transactions.remove(number));
        stores.outcomes
                .commit(number, work.map(OpenWork::transaction).orElse(null))
                .whenComplete(
                        (outcome, thrown) -> work.ifPresent(it -> it.memory().release()))
                .thenAccept(outcome -> tell(new GatewayFrame.Ended(number, outcome)));
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void rollBack(long number, EndCause cause, @Nullable LinkError refusal) {
        incomplete.remove(number);
        OpenWork work = transactions.remove(number);
        if (work != null) {
            work.memory().release();
        }
        (work == null
                        ? CompletableFuture.completedFuture(true)
                        : work.transaction().rollBack(cause))
                .thenRun(() -> tell(new GatewayFrame.Ended(number, WriteOutcome.acceptedUnless(refusal))));
    }

    /** On the lane. What the gateway's consumers held goes back through no fault of theirs, unless they claim it first. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void end() {
        if (ended) {
            return;
        }
        ended = true;
        heartbeat.stop();
        toGateway.close();
        stores.leave(this);
        if (!stores.isOver()) {

            transactions.values().forEach(work -> work.transaction().rollBack(EndCause.NODE));
            links.forEach(
                    (link, remote) -> remote.take(new GatewayFrame.Detach(link, EndCause.NODE, Long.MAX_VALUE), null));
        }
        links.values().forEach(RemoteClientLink::release);
        transactions.values().forEach(work -> work.memory().release());
        transactions.clear();
        gatewayMemory.close();
    }

    boolean hasEnded() {
        return ended;
    }
}
