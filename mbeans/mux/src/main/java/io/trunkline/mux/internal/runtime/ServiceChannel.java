package io.trunkline.mux.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.Role;
import io.trunkline.mux.internal.protocol.ServiceRequests;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import org.jgroups.Address;
import org.jgroups.ChannelListener;
import org.jgroups.JChannel;
import org.jgroups.MergeView;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.StateTransferException;
import org.jgroups.UpHandler;
import org.jgroups.View;
import org.jgroups.ViewId;
import org.jgroups.blocks.MessageDispatcher;
import org.jspecify.annotations.Nullable;

/** The {@link MuxChannel} that applications get. Each connect makes a {@link Session}, which does the work. */
public final class ServiceChannel extends StackFacade implements Serializable {
    private static final long serialVersionUID = 1L;

    final transient Figures figures = new Figures();
    final transient Application application;
    private final AtomicLong viewNumbers = new AtomicLong();
    private transient volatile @Nullable Session session;
    private transient volatile CountDownLatch restarted = new CountDownLatch(0);
    private volatile boolean wantsState;
    private volatile boolean mergesItself;

    ServiceChannel(String id, Multiplexer multiplexer) {
        super(id, multiplexer);
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        application = new Application(
                this, figures, loader != null ? loader : getClass().getClassLoader());
    }

    /** A remote JMX client has none of our classes, and could do nothing with a channel. */
    private Object writeReplace() {
        return label() + " is open";
    }

    // Life cycle

    @Override
    public MuxChannel registerForState() {
        lock.lock();
        try {
            checkClosed();
            if (session != null && !wantsState) {
                throw new IllegalStateException(
                        label() + " is connected; register before connecting, or call getState()");
            }
            wantsState = true;
            if (session == null) {
                multiplexer.registrations.add(id);
            }
            return this;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public MuxChannel connect() throws Exception {
        multiplexer.restarts.readLock().lockInterruptibly();
        lock.lock();
        try {
            checkClosed();
            if (session == null) {
                open(multiplexer.group());
            }
            return this;
        } finally {
            multiplexer.registrations.withdraw(id);
            lock.unlock();
            multiplexer.restarts.readLock().unlock();
        }
    }

    private void open(Group group) throws InterruptedException {
        var opened = new Session(this, group);
        local_addr = opened.self;
        name = group.channel.getName();
        cluster_name = group.channel.getClusterName();
        if (up_handler != null) {
            up_handler.setLocalAddress(local_addr);
        }
        session = opened;
        // As in JGroups, the first view's callback already sees a connected channel.
        state = State.CONNECTED;
        try {
            group.open(opened, wantsState);
            opened.request(it -> it.mergeItself(mergesItself));
            opened.awaitConnected();
        } catch (InterruptedException | RuntimeException e) {
            disconnect();
            throw e;
        }
        notifyChannelConnected(this);
    }

    @Override
    public JChannel disconnect() {
        return disconnect(false);
    }

    private JChannel disconnect(boolean drain) {
        lock.lock();
        try {
            Session ending = session;
            if (ending != null) {
                ending.close(drain);
                session = null;
                state = State.OPEN;
                notifyChannelDisconnected(this);
                local_addr = null;
            }
            return this;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public void close() {
        lock.lock();
        try {
            if (state == State.CLOSED) {
                return;
            }
            disconnect();
            state = State.CLOSED;
            application.wakePullers();
            notifyChannelClosed(this);
        } finally {
            lock.unlock();
        }
        multiplexer.closed(this);
    }

    /** Disconnects for a restart of the stack. Senders wait until {@code done}. Returns whether it was connected. */
    boolean suspend(CountDownLatch done) {
        restarted = done;
        boolean wasConnected = session != null;
        disconnect(true);
        if (wasConnected && wantsState) {
            multiplexer.registrations.add(id);
        }
        return wasConnected;
    }

    private Session connectedSession() {
        Session current = session;
        if (current == null) {
            throw notConnected();
        }
        return current;
    }

    private IllegalStateException notConnected() {
        return new IllegalStateException(
                label() + (isClosed() ? " is closed" : " is not connected; call connect() first"));
    }

    // Messages

    @Override
    public JChannel send(Message message) throws InterruptedException {
        requireNonNull(message, "message");
        Session current = session;
        if (current != null && current.group.settings.role() == Role.SPECTATOR) {
            throw new IllegalStateException(label() + " cannot send, because this member is a spectator");
        }
        if (current == null || !current.send(message)) {
            if (Workers.currentCallbacks() == null) {
                restarted.await();
            }
            if (!connectedSession().send(message)) {
                throw notConnected();
            }
        }
        return this;
    }

    @Override
    public @Nullable Message receive(long timeoutMillis) throws InterruptedException {
        checkClosed();
        return application.pull(timeoutMillis);
    }

    @Override
    public JChannel setReceiver(Receiver newReceiver) {
        super.setReceiver(newReceiver);
        if (application.queuedForPull() > 0) {
            application.inbox.execute(application::pushQueued);
        }
        return this;
    }

    @Override
    public JChannel setUpHandler(UpHandler handler) {
        super.setUpHandler(handler);
        if (application.queuedForPull() > 0) {
            application.inbox.execute(application::pushQueued);
        }
        return this;
    }

    // Views

    View nextView(List<Address> members, List<List<Address>> subgroups, Address self) {
        long number = viewNumbers.incrementAndGet();
        var viewId = new ViewId(members.isEmpty() ? self : members.get(0), number);
        return subgroups.isEmpty()
                ? new View(viewId, members)
                : new MergeView(
                        viewId,
                        members,
                        subgroups.stream()
                                .map(side -> new View(side.get(0), number - 1, side))
                                .toList());
    }

    boolean hasDispatcher() {
        return up_handler != null;
    }

    /** A call must not wait for a departed member just because the view is queued behind messages, or behind the caller. */
    void releaseCallsToDeparted() {
        View latest = view();
        Set<ChannelListener> listeners = channel_listeners;
        if (latest != null && listeners != null) {
            for (ChannelListener listener : listeners) {
                if (listener instanceof MessageDispatcher dispatcher && dispatcher.getCorrelator() != null) {
                    dispatcher.getCorrelator().receiveView(new View(latest.getViewId(), latest.getMembers()));
                }
            }
        }
    }

    @Override
    public @Nullable View view() {
        Session current = session;
        return current == null ? null : current.view();
    }

    @Override
    public @Nullable View getClusterView() {
        Session current = session;
        return current == null ? null : current.group.channel.getView();
    }

    // State

    @Override
    public MuxChannel getState(@Nullable Address provider, long timeoutMillis)
            throws InterruptedException, StateTransferException {
        Session current = connectedSession();
        refuseFromCallback("getState()");
        View hosts = current.view();
        if (provider != null && hosts != null && !hosts.containsMember(provider)) {
            throw new StateTransferException(
                    label() + " does not run on " + provider + "; its hosts are " + hosts.getMembers());
        }
        long knownFailures = current.readiness.failures();
        current.request(it -> it.demandState(provider, timeoutMillis));
        Optional<String> problem = current.readiness.awaitOutcome(knownFailures);
        if (problem.isPresent()) {
            throw new StateTransferException(label() + " got no state: " + problem.get());
        }
        return this;
    }

    private void refuseFromCallback(String call) {
        if (application.inbox.isRunningOnThisThread()) {
            throw new IllegalStateException(call + " would wait for the callback of " + label()
                    + " that calls it; call it from another thread");
        }
    }

    @Override
    public boolean isReady() {
        Session current = session;
        return current != null && current.readiness.isReady();
    }

    @Override
    public boolean awaitReady(Duration timeout) throws InterruptedException {
        Session current = connectedSession();
        if (current.readiness.isReady()) {
            return true;
        }
        refuseFromCallback("awaitReady()");
        current.request(ServiceRequests::hurry);
        return current.readiness.await(timeout);
    }

    @Override
    public MuxChannel setMergesItself(boolean enabled) {
        mergesItself = enabled;
        Session current = session;
        if (current != null) {
            current.request(it -> it.mergeItself(enabled));
        }
        return this;
    }

    @Override
    public boolean startFlush(long timeoutMillis) throws InterruptedException {
        refuseFromCallback("startFlush()");
        Session current = connectedSession();
        return current.group.startFlush(timeoutMillis, current);
    }

    @Override
    public void stopFlush() {
        multiplexer.stopFlush();
    }

    // Facts

    public Figures figures() {
        return figures;
    }

    public boolean wantsState() {
        return wantsState;
    }

    public long backlogMessages() {
        return figures.backlogMessages.sum() + application.queuedForPull();
    }

    public long creditBytes() {
        Session current = session;
        return current == null ? 0 : current.outboxes.multicastCreditBytes();
    }

    @Override
    public String toString() {
        return label() + " (" + state + ")";
    }
}
