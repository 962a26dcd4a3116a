package io.trunkline.cluster.internal.gateway;

import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.broker.spi.cluster.LeaderStatus;
import io.trunkline.broker.spi.cluster.LocalAccess;
import io.trunkline.broker.spi.cluster.SharedAccess;
import io.trunkline.broker.spi.runtime.Answers;
import io.trunkline.broker.spi.runtime.BlockingWorker;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a node settles with each leader before its links open: its users, and what its descriptors have declared.
 *
 * <p>A descriptor that starts without a leader has its stores defined here, so a failure can only be logged.
 */
final class LeaderHandshake {
    private static final System.Logger LOG = System.getLogger(LeaderHandshake.class.getName());

    private record Step(String label, Consumer<StoreAdmin> work) {}

    private final LeaderStatus status;
    private final StoreAdmin admin;
    private final GatewayMirror mirror;
    private final LocalAccess ledger;
    private final SharedAccess access;
    private final BlockingWorker worker;
    private final Deque<Step> waiting = new ArrayDeque<>();
    private boolean made;

    LeaderHandshake(
            LeaderStatus status,
            StoreAdmin admin,
            GatewayMirror mirror,
            LocalAccess ledger,
            SharedAccess access,
            BlockingWorker worker) {
        this.status = status;
        this.admin = admin;
        this.mirror = mirror;
        this.worker = worker;
        this.ledger = ledger;
        this.access = access;
    }

    void expect() {
        ledger.expect(access);
    }

    void whenLed(String label, Consumer<StoreAdmin> work) {
        synchronized (this) {
            if (!made) {
                waiting.add(new Step(label, work));
                return;
            }
        }
        work.accept(admin);
    }

    void make(String group, Runnable done, Runnable failed) {
        worker.offer(() -> {
            try {
                ledger.offerTo(group, access);
                Answers.await(mirror.followUsers());
                for (Step step = next(false); step != null; step = next(true)) {
                    run(step);
                }
                done.run();
            } catch (IllegalStateException e) {
                LOG.log(Level.WARNING, () -> "the node starts afresh with the leader: " + e.getMessage());
                failed.run();
            }
        });
    }

    private synchronized @Nullable Step next(boolean afterFirst) {
        if (afterFirst) {
            waiting.remove();
        }
        made = waiting.isEmpty() && !status.leader().isEmpty();
        return waiting.peek();
    }

    /** One that the loss of the connection has interrupted stays for the next leader. */
    private void run(Step step) {
        try {
            step.work().accept(admin);
        } catch (IllegalArgumentException | IllegalStateException e) {
            if (status.leader().isEmpty()) {
                throw new IllegalStateException(e.getMessage(), e);
            }
            LOG.log(
                    Level.ERROR,
                    () -> "a descriptor's clustered " + step.label() + " is not as declared: " + e.getMessage());
        }
    }

    synchronized void suspend() {
        made = false;
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    void close() {
        worker.close();
    }
}
