package io.trunkline.broker.internal.cluster;

import io.trunkline.broker.spi.catalog.JournalCatalog;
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

/** The leader's end of one gateway's line. Its state belongs to the leader's lane. */
final class Session implements Line {
    private static final System.Logger LOG = System.getLogger(Session.class.getName());
    private static final int PATIENCE_MILLIS = 5_000;

    final Reign reign;
    final boolean inProcess;

    private final Line toGateway;
    private final Pulse pulse;
    private final FramePieces.Joiner joiner;
    private final Map<Long, Guest> guests = new HashMap<>();
    private final Map<Long, OpenWork> transactions = new HashMap<>();
    /** Why transactions that lack some of their work cannot commit. */
    private final Map<Long, LinkError> incomplete = new HashMap<>();

    /** From the gateway's hello on, before which it has no links. */
    private volatile GatewayMemory gatewayMemory;

    private volatile boolean ended;

    private record OpenWork(Transaction transaction, TransactionReservations.Share memory) {}

    Session(Reign reign, Line toGateway) {
        this.reign = reign;
        this.toGateway = toGateway;
        inProcess = toGateway.isInProcess();
        joiner = new FramePieces.Joiner(reign.memory.limitBytes());
        gatewayMemory = new GatewayMemory(reign.memory, 0);
        pulse = new Pulse(reign.lane, toGateway, PATIENCE_MILLIS, this::end);
    }

    GatewayMemory gatewayMemory() {
        return gatewayMemory;
    }

    void tell(Frame frame) {
        if (!ended && !reign.isOver()) {
            toGateway.send(frame);
        }
    }

    @Override
    public void send(Frame frame) {
        pulse.hear();
        if (frame instanceof Frame.Piece piece) {
            joiner.add(piece);
            return;
        }
        Frame whole = joiner.complete(frame);
        execute(() -> {
            if (reign.isOver()) {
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
            reign.lane.execute(() -> {
                try {
                    step.run();
                } catch (RuntimeException e) {
                    LOG.log(Level.ERROR, "the leader drops a gateway's line after a failure", e);
                    end();
                }
            });
        } catch (RejectedExecutionException e) {
            toGateway.close();
        }
    }

    private void take(Frame frame) {
        if (frame instanceof Frame.Open open) {
            open(open);
        } else if (frame instanceof Frame.OfLink ofLink) {
            pass(ofLink);
        } else if (frame instanceof Frame.Commit commit) {
            commit(commit.transaction());
        } else if (frame instanceof Frame.RollBack back) {
            rollBack(back.transaction(), back.cause(), null);
        } else if (frame instanceof Frame.Forget forget) {
            reign.verdicts.forget(forget.transaction());
        } else if (frame instanceof Frame.Call call) {
            reign.adminCalls.dispatch(call, answer -> tell(gatewayMemory.hold(answer)));
        } else if (frame instanceof Frame.Received received) {
            gatewayMemory.received(received.call());
        } else if (frame instanceof Frame.Unwritten unwritten) {
            gatewayMemory.setStaleBytes(unwritten.bytes());
        } else if (frame instanceof Frame.Hello hello) {
            gatewayMemory = new GatewayMemory(reign.memory, hello.memoryBytes());
            greet(hello.gateway());
        }
    }

    /** A leader that is deposed, and does not know it yet, must not tell a gateway what became of its work. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void greet(long gateway) {
        reign.journal
                .commit(new Changes())
                .thenRun(() -> execute(() -> {
                    if (!ended) {
                        reign.welcome(gateway, this);
                    }
                }));
    }

    private void open(Frame.Open open) {
        Guest guest = Guest.of(this, open);
        guests.put(open.link(), guest);
        Attach request = open.request();
        Optional<JournalCatalog.Found> store = reign.catalog.find(request.address());
        if (open.storeKey() != 0
                && store.filter(it -> it.key() == open.storeKey()).isEmpty()) {
            guest.closed(LinkError.deleted("'" + request.address() + "' was deleted"));
        } else {
            store.map(JournalCatalog.Found::destination)
                    .orElse(reign.catalog.firstUse(open.mayCreate()))
                    .attach(request, guest.client());
        }
    }

    private void pass(Frame.OfLink frame) {
        Guest guest = frame instanceof Frame.Detach ? guests.remove(frame.link()) : guests.get(frame.link());
        long number = frame instanceof Frame.Send send
                ? send.transaction()
                : frame instanceof Frame.Settle settle ? settle.transaction() : Frame.NO_TRANSACTION;
        if (guest == null) {
            if (number != Frame.NO_TRANSACTION) {
                incomplete.putIfAbsent(number, LinkError.stopped("some of its work came on a link that had ended"));
            }
        } else if (number == Frame.NO_TRANSACTION) {
            guest.take(frame, null);
        } else {
            passInTransaction(guest, frame, number);
        }
    }

    /** Messages that a transaction has no room for still get their receipts in order, and are then let go of. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private void passInTransaction(Guest guest, Frame.OfLink frame, long number) {
        OpenWork work = transactions.computeIfAbsent(
                number, unused -> new OpenWork(reign.catalog.begin(), reign.transactionMemory.new Share(inProcess)));
        if (frame instanceof Frame.Send send) {
            LinkError noRoom =
                    incomplete.computeIfAbsent(number, unused -> work.memory().hold(send.messages()));
            if (noRoom != null) {
                Transaction discarded = reign.catalog.begin();
                guest.take(frame, discarded);
                discarded.rollBack(EndCause.NODE);
                return;
            }
        }
        guest.take(frame, work.transaction());
    }

    void forget(long link) {
        guests.remove(link);
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void commit(long number) {
        if (incomplete.containsKey(number)) {
            rollBack(number, EndCause.NODE, incomplete.get(number));
            return;
        }
        Optional<OpenWork> work = Optional.ofNullable(transactions.remove(number));
        reign.verdicts
                .commit(number, work.map(OpenWork::transaction).orElse(null))
                .whenComplete(
                        (outcome, thrown) -> work.ifPresent(it -> it.memory().release()))
                .thenAccept(outcome -> tell(new Frame.Ended(number, outcome)));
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
                .thenRun(() -> tell(new Frame.Ended(number, WriteOutcome.acceptedUnless(refusal))));
    }

    /** On the lane. What the gateway's consumers held goes back through no fault of theirs, unless they claim it first. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void end() {
        if (ended) {
            return;
        }
        ended = true;
        pulse.stop();
        toGateway.close();
        reign.leave(this);
        if (!reign.isOver()) {

            transactions.values().forEach(work -> work.transaction().rollBack(EndCause.NODE));
            guests.forEach((link, guest) -> guest.take(new Frame.Detach(link, EndCause.NODE, Long.MAX_VALUE), null));
        }
        guests.values().forEach(Guest::release);
        transactions.values().forEach(work -> work.memory().release());
        transactions.clear();
        gatewayMemory.close();
    }

    boolean hasEnded() {
        return ended;
    }
}
