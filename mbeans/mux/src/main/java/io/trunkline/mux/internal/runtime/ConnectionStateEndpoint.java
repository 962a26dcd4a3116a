package io.trunkline.mux.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.protocol.endpoint.SnapshotRecipient;
import io.trunkline.mux.internal.protocol.endpoint.StateChange;
import io.trunkline.mux.internal.protocol.endpoint.StateEndpoint;
import io.trunkline.mux.internal.protocol.state.BatchSpans;
import io.trunkline.mux.internal.runtime.delivery.ServiceInbox;
import io.trunkline.mux.internal.runtime.savedstate.StateSaver;
import io.trunkline.mux.internal.runtime.spool.BatchLog;
import io.trunkline.mux.internal.runtime.spool.ReplaySpool;
import io.trunkline.mux.internal.runtime.stack.MuxSettings;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.internal.runtime.transfer.ProvidedSnapshots;
import io.trunkline.mux.internal.runtime.transfer.SnapshotDownload;
import io.trunkline.mux.internal.wire.BatchSpan;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.StateHoldings;
import io.trunkline.mux.internal.wire.StoredForms.Spooled;
import io.trunkline.mux.internal.wire.StreamBatch;
import io.trunkline.mux.internal.wire.StreamId;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.jgroups.Address;
import org.jspecify.annotations.Nullable;

/** Does what the core asks about one connection's state: spooling, replays, transfers and reports. */
final class ConnectionStateEndpoint implements StateEndpoint {
    final StateSaver saver;
    final ProvidedSnapshots snapshots;
    private final ServiceConnection connection;
    private final ServiceInbox inbox;
    private final ReplaySpool spool;
    private volatile @Nullable SnapshotDownload download;
    private volatile List<String> missingHosts = List.of();

    ConnectionStateEndpoint(ServiceConnection connection, ServiceInbox inbox, String stack) {
        this.connection = connection;
        this.inbox = inbox;
        MuxSettings settings = connection.group.settings;
        spool = new ReplaySpool(
                connection.link, settings.spoolDirectory(), connection.application.inbox, connection::alarm);
        snapshots = new ProvidedSnapshots(
                connection.link,
                settings.spoolDirectory(),
                connection.application,
                connection.counters,
                connection::alarm);
        saver = new StateSaver(
                connection.id, connection.application, this::report, connection::alarm, spool, settings, stack);
    }

    void receive(Address member, MuxFrame.Direct frame) {
        SnapshotDownload current = download;
        if (frame instanceof MuxFrame.Pull pull) {
            snapshots.receive(member, pull);
        } else if (frame instanceof MuxFrame.Chunk chunk && current != null) {
            current.receive(member, chunk);
        }
    }

    List<String> missingHosts() {
        return missingHosts;
    }

    /** Goes on from an earlier connection whose state the application still has. */
    void takeOver(ConnectionStateEndpoint earlier) {
        spool.takeOver(earlier.spool);
    }

    /** Frees the spool. Nothing more is saved after this. */
    void close() {
        spool.drop(List.of());
        saver.close();
    }

    @Override
    public void spool(StreamId stream, StreamBatch batch) {
        spool.add(new Spooled(stream, batch));
    }

    @Override
    public void defer(BatchDelivery delivery) {
        connection.counters.addBacklog(delivery.batch(), 1);
        inbox.arrived(delivery);
        spool.afterwards(() -> connection.link.consumed(delivery));
    }

    @Override
    public void dropSpool(List<BatchSpan> kept) {
        spool.drop(kept);
    }

    @Override
    public void replay(List<BatchSpan> due, List<BatchSpan> covered, boolean recovered) {
        CompletableFuture<BatchLog.Contents> contents = spool.contents();
        connection.inOrder(() -> {
            var messages = new AtomicLong();
            try {
                contents.join().forEach(due, it -> {
                    inbox.deliver(it.stream(), it.batch(), false);
                    messages.addAndGet(it.batch().messages());
                });
                BatchSpans answerable = BatchSpans.of(covered);
                if (!covered.isEmpty()) {
                    contents.join().forEach(it -> {
                        if (answerable.contains(it.stream(), it.batch().number())) {
                            inbox.deliver(it.stream(), it.batch(), true);
                        }
                    });
                }
            } catch (IOException e) {
                connection.alarm("spooled messages cannot be read back (" + e
                        + "); the state is fetched again if another host has it");
                connection.link.request(ServiceRequests::lostBatches);
            }
            if (recovered && messages.get() > 0) {
                connection.counters.messagesReplayed.add(messages.get());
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
    public void download(MuxFrame.Offer offer, Address provider, long timeoutMillis) {
        var started = new SnapshotDownload(
                connection.link, connection.group.settings.spoolDirectory(), offer, provider, timeoutMillis);
        download = started;
        MuxThreads.POOL.execute(started::run);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void absorb(long transfer) {
        spool.addAll(requireNonNull(download).batches());
    }

    @Override
    public void install(long transfer, @Nullable StateHoldings setAside) {
        SnapshotDownload whole = requireNonNull(download);
        connection.inOrder(() -> {
            if (whole.equals(download)) {
                installDownload(whole, setAside);
            }
        });
    }

    /** Runs between two deliveries. */
    private void installDownload(SnapshotDownload whole, @Nullable StateHoldings setAside) {
        try {
            if (setAside != null) {
                saver.setAside(setAside, whole.provider);
            }
        } catch (IOException e) {
            connection.link.request(it ->
                    it.transferFailed(whole.transfer, "the state that it would replace cannot be set aside: " + e));
            return;
        }
        try {
            connection.application.setState(whole.snapshot());
            connection.counters.stateInstalled(whole.provider.toString(), whole.snapshotBytes());
            connection.group.history.transferred(
                    connection.group.self(), connection.id, whole.provider, whole.snapshotBytes());
            connection.link.request(it -> it.installed(whole.transfer));
        } catch (Exception | Error e) {
            connection.link.request(it -> it.installFailed(whole.transfer, "setState failed: " + e));
        }
    }

    @Override
    public void abandon(long transfer) {
        SnapshotDownload current = download;
        if (current != null && current.transfer == transfer) {
            download = null;
            spool.afterwards(current::abandon);
        }
    }

    @Override
    public void stateFailed(String problem) {
        connection.group.history.failed(connection.group.self(), connection.id, problem);
        connection.alarm("state transfer failed: " + problem);
        connection.readiness.fail(problem);
    }

    @Override
    public void snapshot(SnapshotRecipient recipient, List<BatchSpan> batches, boolean state) {
        CompletableFuture<BatchLog.Contents> contents = spool.contents();
        connection.inOrder(snapshots.order(recipient, out -> contents.join().copy(batches, out), state));
    }

    @Override
    public void discardSnapshot(SnapshotRecipient recipient) {
        snapshots.discard(recipient);
    }

    @Override
    public void missingHosts(List<String> names) {
        missingHosts = names;
    }

    @Override
    public void report(StateChange change, String text) {
        if (change.isWarning) {
            connection.counters.lastProblem = text;
        }
        connection.group.history.add(change, connection.self, connection.id, text);
    }

    @Override
    public void retired(boolean checkpoint) {
        saver.retired(checkpoint);
    }
}
