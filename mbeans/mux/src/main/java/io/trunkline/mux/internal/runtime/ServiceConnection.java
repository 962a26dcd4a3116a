package io.trunkline.mux.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.MuxReceiver;
import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.protocol.delivery.BatchDelivery;
import io.trunkline.mux.internal.protocol.endpoint.FinalState;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import io.trunkline.mux.internal.protocol.endpoint.StateEndpoint;
import io.trunkline.mux.internal.runtime.delivery.BatchingOutbox;
import io.trunkline.mux.internal.runtime.delivery.ServiceInbox;
import io.trunkline.mux.internal.runtime.delivery.ServiceOutboxes;
import io.trunkline.mux.internal.runtime.delivery.ServiceSender;
import io.trunkline.mux.internal.runtime.serialization.DispatcherCalls;
import io.trunkline.mux.internal.runtime.service.ApplicationCallbacks;
import io.trunkline.mux.internal.runtime.service.ServiceAddresses;
import io.trunkline.mux.internal.runtime.service.ServiceCoreLink;
import io.trunkline.mux.internal.runtime.service.ServiceCounters;
import io.trunkline.mux.internal.runtime.spool.HeldBatches;
import io.trunkline.mux.internal.runtime.stack.SharedChannel;
import io.trunkline.mux.internal.runtime.threads.HoldingExecutor;
import io.trunkline.mux.internal.runtime.threads.MuxExecutor;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.internal.runtime.threads.ThrottledLog;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.internal.wire.QuiesceLevel;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jgroups.Address;
import org.jgroups.Message;
import org.jgroups.View;
import org.jgroups.util.ByteArray;
import org.jspecify.annotations.Nullable;

/** One connection of a service: the core's endpoint, which passes each effect to the part that does the work. */
final class ServiceConnection implements SharedChannel.ConnectedService {
    private static final System.Logger LOG = System.getLogger(ServiceConnection.class.getName());
    static final long CALLBACK_PATIENCE_MILLIS = 5_000;
    private static final long CORE_PATIENCE_MILLIS = 30_000;

    final String id;
    final SharedChannel group;
    final Address self;
    final ApplicationCallbacks application;
    final ServiceCounters counters;
    final StateReadiness readiness = new StateReadiness();
    final ServiceOutboxes outboxes;
    final ServiceAddresses addresses;
    final ServiceCoreLink link;
    final ServiceSender sender;
    final ConnectionStateEndpoint state;
    final ServiceInbox inbox;

    /** Whether the service's multicasts go through a log, and none through this connection. */
    final boolean ordered;

    /** Keeps an ordered service's unicasts back until it is ready. Their senders' credit bounds them. */
    final HoldingExecutor unicasts = new HoldingExecutor(Runnable::run);

    private final ServiceChannel channel;
    private final ThrottledLog unorderedHosts = new ThrottledLog(ServiceConnection.class);

    private final MuxExecutor control = MuxExecutor.serial();
    private final CountDownLatch connected = new CountDownLatch(1);
    private final CountDownLatch left = new CountDownLatch(1);
    private volatile @Nullable View view;
    private volatile @Nullable FinalState finalState;
    private volatile @Nullable SavedHoldings inMemory;
    private volatile boolean closing;
    private volatile boolean closed;
    private volatile boolean draining;

    // Guarded by the core's lock.
    private @Nullable HeldBatches held;

    ServiceConnection(ServiceChannel channel, SharedChannel group, boolean ordered) {
        this.channel = channel;
        this.ordered = ordered;
        this.group = group;
        id = channel.getServiceId();
        self = group.channel.getAddress();
        application = channel.application;
        counters = channel.counters;
        addresses = new ServiceAddresses(channel.newAddress());
        outboxes = new ServiceOutboxes(channel.label(), group.settings, new Submitter());
        link = new ServiceCoreLink(id, self, group, this, counters);
        sender = new ServiceSender(link, addresses, outboxes, application, this::isClosed);
        inbox = new ServiceInbox(
                link, addresses, sender, application, counters, this::awaitPlace, this::isClosed, channel);
        state = new ConnectionStateEndpoint(this, inbox, channel.getStackName());
    }

    private final class Submitter implements BatchingOutbox.Sink {
        @Override
        public void submit(@Nullable Address destination, boolean outOfBand, int messages, ByteArray payload) {
            counters.messagesSent.add(messages);
            counters.bytesSent.add(payload.getLength());
            link.requestLocked(it -> it.send(destination, outOfBand, messages, payload));
        }

        @Override
        public void flush() {
            group.flush();
        }
    }

    // For the channel

    /** Returns false, having sent nothing, if the connection has ended or the message is one for the log. */
    boolean send(Message message) throws InterruptedException {
        if (ordered && message.getDest() == null) {
            return false;
        }
        // A call that the log delivers again may be from a member that left long ago, and JGroups would keep trying to
        // reach it.
        return (ordered && DispatcherCalls.isReply(message) && !isInCluster(message.getDest())) || sender.send(message);
    }

    private boolean isInCluster(Address host) {
        View cluster = group.channel.getView();
        return cluster != null && cluster.containsMember(addresses.toMember(host));
    }

    /** The core bounds the wait by itself. */
    void awaitConnected() throws InterruptedException {
        if (!connected.await(CORE_PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
            throw new IllegalStateException(
                    channel.label() + " could not connect, because its stack has stopped working");
        }
        application.inbox.awaitIdle(CALLBACK_PATIENCE_MILLIS);
    }

    /**
     * Sends what is waiting, leaves the service, saves the state if no other host stays, and lets the running callback
     * finish. With {@code drain}, the application first gets the messages that have arrived, since it did not ask to leave.
     */
    void close(boolean drain) {
        draining = drain;
        closing = true;
        group.stopFlushOf(this);
        outboxes.close();
        group.run(core -> core.close(id));
        MuxThreads.awaitQuietly(left, CORE_PATIENCE_MILLIS);
        boolean saving = needsApplication();
        long patienceMillis = group.settings.limits().transferTimeoutMillis();
        boolean drained = drain && application.inbox.awaitIdle(patienceMillis);
        if (drain && !drained && !saving) {
            alarm("the restart waited " + patienceMillis
                    + " ms for its receiver, and drops the messages still in its inbox");
        }
        group.forget(id, this);
        readiness.close();
        if (saving && !drain(CALLBACK_PATIENCE_MILLIS)) {
            channel.multiplexer.lateSaves.run(id, application.inbox, () -> finish(drain));
            return;
        }
        if (saving) {
            // The caller may hold a lock that getState needs.
            finish(drain);
        } else {
            // There, no interrupt closes the files that are being copied.
            CompletableFuture.runAsync(() -> finish(drained), MuxThreads.POOL).join();
        }
        application.inbox.awaitIdle(CALLBACK_PATIENCE_MILLIS);
    }

    private boolean needsApplication() {
        FinalState last = finalState;
        return last != null && state.saver.needsApplication(last.toStore());
    }

    /** Keeps the messages flowing until the disconnect, although the member's place may be in doubt. */
    void retire() {
        closing = true;
        outboxes.submitAll();
        link.request(ServiceRequests::retire);
        state.saver.awaitRetired(CORE_PATIENCE_MILLIS, this::drain);
    }

    /** The state that the application still has, if the channel's next connection is to go on with it. */
    @Nullable
    SavedHoldings inMemory() {
        return inMemory;
    }

    /** The application's state outlasts a restart of the stack, and is all there is if it cannot be saved. */
    private void finish(boolean restarting) {
        closed = true;
        unicasts.release();
        boolean interrupted = Thread.interrupted();
        FinalState last = finalState;
        if (last != null) {
            boolean failed = state.saver.saves() && !state.saver.save(last.toStore());
            inMemory = restarting || failed ? last.inMemory() : null;
        }
        if (inMemory == null) {
            state.close();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    /** Waits until the inbox is empty, for as long as the application makes progress. Returns whether it is. */
    boolean drain(long patienceMillis) {
        long seen;
        do {
            seen = progress();
            if (application.inbox.awaitIdle(patienceMillis)) {
                return true;
            }
        } while (progress() != seen);
        return false;
    }

    boolean isReady() {
        group.noticePause();
        return readiness.isReady();
    }

    /** After a pause, tells the application and waits until the others have confirmed this member's place. */
    void awaitPlace() {
        group.noticePause();
        if (group.pauses.isInDoubt()) {
            if (application.inbox.isRunningOnThisThread()) {
                application.tellOfSuspension();
            }
            group.pauses.awaitConfirmation(() -> closing);
        }
    }

    boolean isClosed() {
        return closed;
    }

    @Nullable
    View view() {
        return view;
    }

    // For the group

    @Override
    public void receive(Address member, MuxFrame.Direct frame) {
        if (frame instanceof MuxFrame.Reply reply) {
            inbox.addReply(member, reply.message());
        } else {
            state.receive(member, frame);
        }
    }

    @Override
    public void suspect(Address member) {
        Address suspected = addresses.ofMember(member);
        inOrder(() -> application.suspect(suspected));
    }

    void inOrder(Runnable task) {
        application.inbox.execute(() -> {
            if (!closed) {
                task.run();
            }
        });
    }

    // For the core

    @Override
    public StateEndpoint state() {
        return state;
    }

    @Override
    public void connected() {
        connected.countDown();
    }

    @Override
    public void left(@Nullable FinalState last) {
        finalState = last;
        if (!draining && !needsApplication()) {
            closed = true;
        }
        state.snapshots.discardAll();
        if (held != null) {
            held.discard();
        }
        left.countDown();
    }

    @Override
    public @Nullable Address generatedAddress() {
        return addresses.generated;
    }

    @Override
    public long lastViewNumber() {
        return channel.lastViewNumber;
    }

    @Override
    public void viewChanged(View hosts, Map<Address, Address> generated) {
        View next = addresses.install(hosts, generated);
        view = next;
        channel.lastViewNumber = next.getViewId().getId();
        sender.receipts.viewChanged();
        if (channel.getUpHandler() != null) {
            control.execute(channel::releaseCallsToDeparted);
        }
        inOrder(() -> {
            application.guard(() -> application.viewAccepted(next));
            if (!next.equals(view)) {
                channel.releaseCallsToDeparted();
            }
        });
    }

    @Override
    public void credit(@Nullable Address destination, long bytes, boolean congested) {
        outboxes.credit(destination, bytes, congested);
    }

    @Override
    public void destinationGone(Address destination) {
        outboxes.destinationGone(destination);
    }

    @Override
    public void deliver(BatchDelivery delivery, boolean covered) {
        counters.addBacklog(delivery.batch(), 1);
        if (ordered && delivery.stream().isMulticast()) {
            control.execute(() -> dropUnordered(delivery));
            return;
        }
        inbox.arrived(delivery);
        if (ordered) {
            unicasts.execute(() -> inbox.add(delivery, covered));
        } else {
            inbox.add(delivery, covered);
        }
    }

    private void dropUnordered(BatchDelivery delivery) {
        String problem = delivery.stream().sender()
                + " runs this service unordered, so its multicasts are dropped here, and it gets none from here; deploy the ordered service there too, or give one of them another id";
        counters.lastProblem = problem;
        counters.unorderedDropped.add(delivery.batch().messages());
        unorderedHosts.warn(() -> channel.label() + ": " + problem, null);
        link.consumed(delivery);
    }

    @Override
    public void stateWanted() {
        counters.stateWantedNanos = System.nanoTime();
        readiness.revoke();
        held = new HeldBatches(link, this::alarm, group.settings);
    }

    @Override
    public void hold(BatchDelivery delivery) {
        counters.addBacklog(delivery.batch(), 1);
        inbox.arrived(delivery);
        requireNonNull(held).add(delivery);
    }

    @Override
    public void release() {
        HeldBatches released = held;
        held = null;
        long generation = readiness.generation();
        if (released == null) {
            readiness.grant(generation);
            resumeIfReady();
            return;
        }
        application.inbox.execute(() -> {
            try {
                released.replay(it -> inbox.deliver(it.stream(), it.batch(), false));
            } catch (IOException e) {
                alarm("unicasts and out-of-band messages that came before the state cannot be read back: " + e);
            }
            readiness.grant(generation);
            resumeIfReady();
        });
    }

    @Override
    public void refuseSends(@Nullable String reason) {
        outboxes.refuseMulticasts(reason);
    }

    @Override
    public void suspend(String reason) {
        readiness.suspend();
        application.suspended(reason);
    }

    /** Takes effect after the replay that has brought the state up to date. */
    @Override
    public void reinstate() {
        long suspension = readiness.suspensions();
        inOrder(() -> {
            readiness.reinstate(suspension);
            resumeIfReady();
        });
    }

    private void resumeIfReady() {
        application.resumedIf(readiness::isReady);
    }

    @Override
    public void alarm(String text) {
        counters.lastProblem = text;
        control.execute(() -> LOG.log(Level.WARNING, () -> channel.label() + ": " + text));
    }

    @Override
    public long progress() {
        return inbox.progress() + state.snapshots.progress() + state.saver.progress();
    }

    @Override
    public void pause(long token) {
        control.execute(() -> {
            outboxes.setPaused(true);
            link.request(it -> it.quieted(token, QuiesceLevel.DRAINED));
        });
    }

    @Override
    public void block(long token) {
        inOrder(() -> {
            application.tell(MuxReceiver::block);
            control.execute(() -> link.request(it -> it.quieted(token, QuiesceLevel.BLOCKED)));
        });
    }

    @Override
    public void resume(boolean blocked) {
        control.execute(() -> outboxes.setPaused(false));
        if (blocked) {
            inOrder(() -> application.tell(MuxReceiver::unblock));
        }
    }
}
