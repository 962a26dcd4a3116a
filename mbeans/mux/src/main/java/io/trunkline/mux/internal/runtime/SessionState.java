package io.trunkline.mux.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.Delivery;
import io.trunkline.mux.internal.protocol.Recipient;
import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.protocol.Spans;
import io.trunkline.mux.internal.protocol.StateChange;
import io.trunkline.mux.internal.protocol.StateEndpoint;
import io.trunkline.mux.internal.wire.Batch;
import io.trunkline.mux.internal.wire.Frame;
import io.trunkline.mux.internal.wire.Holdings;
import io.trunkline.mux.internal.wire.Span;
import io.trunkline.mux.internal.wire.StoredForms.Spooled;
import io.trunkline.mux.internal.wire.StreamId;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Does what the core asks about one connection's state: spooling, replays, transfers and reports. */
final class SessionState implements StateEndpoint {
    final StateKeeper keeper;
    final Snapshots snapshots;
    private final Session session;
    private final Inbox inbox;
    private final ReplaySpool spool;
    private volatile @Nullable Download download;
    private volatile List<String> missingHosts = List.of();

    SessionState(Session session, Inbox inbox, String stack) {
        this.session = session;
        this.inbox = inbox;
        Settings settings = session.group.settings;
spool = new ReplaySpool(session.link, settings.spoolDirectory(), session.application.inbox, session::alarm);
        snapshots = new Snapshots(session.link, settings.spoolDirectory(), session.application, session.figures, session::alarm);
        keeper = new StateKeeper(session.id, session.application, this::report, session::alarm, spool, settings, stack);
    }

    void receive(Address member, Frame.Direct frame) {
        Download current = download;
        if (frame instanceof Frame.Pull pull) {
            snapshots.receive(member, pull);
        } else if (frame instanceof Frame.Chunk chunk && current != null) {
            current.receive(member, chunk);
        }
    }

    List<String> missingHosts() {
        return missingHosts;
    }

    /** Goes on from an earlier connection whose state the application still has. */
    void takeOver(SessionState earlier) {
        spool.takeOver(earlier.spool);
    }

    /** Frees the spool. Nothing more is saved after this. */
    void close() {
        spool.drop(List.of());
        keeper.close();
    }

    @Override
    public void spool(StreamId stream, Batch batch) {
        spool.add(new Spooled(stream, batch));
    }

    @Override
    public void defer(Delivery delivery) {
        session.figures.addBacklog(delivery.batch(), 1);
        inbox.arrived(delivery);
        spool.afterwards(() -> session.link.consumed(delivery));
    }

    @Override
    public void dropSpool(List<Span> kept) {
        spool.drop(kept);
    }

    @Override
    public void replay(List<Span> due, List<Span> covered, boolean recovered) {
        CompletableFuture<BatchLog.Contents> contents = spool.contents();
        session.inOrder(() -> {
            var messages = new AtomicLong();
            try {
                contents.join().forEach(due, it -> {
                    inbox.deliver(it.stream(), it.batch(), false);
                    messages.addAndGet(it.batch().messages());
                });
                Spans answerable = Spans.of(covered);
                if (!covered.isEmpty()) {
                    contents.join().forEach(it -> {
                        if (answerable.contains(it.stream(), it.batch().number())) {
                            inbox.deliver(it.stream(), it.batch(), true);
                        }
                    });
                }
            } catch (IOException e) {
                session.alarm("spooled messages cannot be read back (" + e
                        + "); the state is fetched again if another host has it");
                session.link.request(ServiceRequests::lostBatches);
            }
            if (recovered && messages.get() > 0) {
                session.figures.messagesReplayed.add(messages.get());
                report(
                        StateChange.REPLAYED,
                        messages + " messages from "
                                + due.stream()
                                        .map(it -> it.stream().sender())
                                        .distinct()
                                        .toList() + " that the state lacked were replayed");
            }
        });
    }

    @Override
    public void download(Frame.Offer offer, Address provider, long timeoutMillis) {
        var started = new Download(session.link, session.group.settings.spoolDirectory(), offer, provider, timeoutMillis);
        download = started;
        Workers.POOL.execute(started::run);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void absorb(long transfer) {
        spool.addAll(requireNonNull(download).batches());
    }

    @Override
    public void install(long transfer, @Nullable Holdings setAside) {
        Download whole = requireNonNull(download);
        session.inOrder(() -> {
            if (whole.equals(download)) {
                installDownload(whole, setAside);
}
});
}

/** Runs between two deliveries. */
private void installDownload(Download whole, @Nullable Holdings setAside) {
try {
if (setAside != null) {
keeper.setAside(setAside, whole.provider);
}
} catch (IOException e) {
session.link.request(it -> it.transferFailed(whole.transfer, "the state that it would replace cannot be set aside: " + e));
return;
}
try {
session.application.setState(whole.snapshot());
session.figures.stateInstalled(whole.provider, whole.snapshotBytes());
session.group.history.transferred(session.group.self(), session.id, whole.provider, whole.snapshotBytes());
session.link.request(it -> it.installed(whole.transfer));
} catch (Exception | Error e) {
session.link.request(it -> it.installFailed(whole.transfer, "setState failed: " + e));
}
}

    @Override
    public void abandon(long transfer) {
        Download current = download;
        if (current != null && current.transfer == transfer) {
            download = null;
            spool.afterwards(current::abandon);
        }
    }

    @Override
    public void stateFailed(String problem) {
        session.group.history.failed(session.group.self(), session.id, problem);
        session.alarm("state transfer failed: " + problem);
        session.readiness.fail(problem);
    }

    @Override
    public void snapshot(Recipient recipient, List<Span> batches, boolean state) {
        CompletableFuture<BatchLog.Contents> contents = spool.contents();
        session.inOrder(snapshots.order(recipient, out -> contents.join().copy(batches, out), state));
    }

    @Override
    public void discardSnapshot(Recipient recipient) {
        snapshots.discard(recipient);
    }

    @Override
    public void missingHosts(List<String> names) {
        missingHosts = names;
    }

    @Override
    public void report(StateChange change, String text) {
        if (change.isWarning) {
            session.figures.lastProblem = text;
        }
        session.group.history.add(change, session.self, session.id, text);
    }

    @Override
    public void retired(boolean checkpoint) {
        keeper.retired(checkpoint);
    }
}
