package io.trunkline.mux.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.Role;
import io.trunkline.mux.internal.protocol.ServiceRequests;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import io.trunkline.mux.internal.runtime.ordered.OrderedSender;
import io.trunkline.mux.internal.runtime.service.ApplicationCallbacks;
import io.trunkline.mux.internal.runtime.service.ServiceAddresses;
import io.trunkline.mux.internal.runtime.service.ServiceCounters;
import io.trunkline.mux.internal.runtime.service.StateHolders;
import io.trunkline.mux.internal.runtime.stack.SharedChannel;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.spi.ordered.OrderedLog;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jgroups.Address;
import org.jgroups.ChannelListener;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.StateTransferException;
import org.jgroups.UpHandler;
import org.jgroups.View;
import org.jgroups.blocks.MessageDispatcher;
import org.jgroups.blocks.RequestCorrelator;
import org.jspecify.annotations.Nullable;

/** The {@link MuxChannel} that applications get. Each connect makes a {@link ServiceConnection}, which does the work. */
public final class ServiceChannel extends StackFacade implements Serializable {
    private static final long serialVersionUID = 1L;

    public final transient ServiceCounters counters = new ServiceCounters();
    final transient ApplicationCallbacks application;
    volatile long lastViewNumber;
    private transient volatile @Nullable ServiceConnection connection;

    private transient volatile CountDownLatch restarted = new CountDownLatch(0);
    private volatile @Nullable String groupName;
    private final transient StateSource source = new StateSource(this);
    private final transient ServiceOrder order =
            new ServiceOrder(this, source::isRegistered, this::stateHolder, this::hostStopped);
    private volatile boolean mergesItself;

    ServiceChannel(String id, Multiplexer multiplexer) {
        super(id, multiplexer);
        ClassLoader loader = Thread.currentThread().getContextClassLoader();
        application = new ApplicationCallbacks(
                this,
                label(),
                this::stateHolder,
                counters,
                loader != null ? loader : getClass().getClassLoader());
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
            if (connection != null && !source.isRegistered()) {
                throw new IllegalStateException(
                        label() + " is connected; register before connecting, or call getState()");
            }
            source.register();
            if (connection == null) {
                multiplexer.registrations.add(id);
            }
            return this;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public MuxChannel connect(@Nullable String group) throws Exception {
        if (!isConnected()) {
            groupName = group;
        }
        return connect();
    }

    @Override
    public MuxChannel connect() throws Exception {

        join(false);
        OrderedHost host = order.host();
        try {
            // Without the lock, which a callback may need to close the channel.
            if (host != null) {
                host.log.awaitJoined();
            }
        } catch (InterruptedException e) {
            disconnect();
            throw e;
        }
        return this;
    }

    /** Connects as it was connected before the restart of the stack. */
    void reconnect() throws Exception {
        join(true);
    }

    private void join(boolean afterRestart) throws Exception {
        multiplexer.restarts.readLock().lockInterruptibly();
        lock.lock();
        try {
            checkClosed();
            if (order.hasStopped() && !afterRestart) {
                disconnect();
            }
            if (connection == null && !order.hasStopped()) {
                state = State.CONNECTING;
                if (!afterRestart) {
                    order.choose();
                }
                open(multiplexer.group());
            }
        } finally {
            if (state == State.CONNECTING) {
                state = State.OPEN;
            }
            multiplexer.registrations.withdraw(id);
            lock.unlock();
            multiplexer.restarts.readLock().unlock();
        }
    }

    private void open(SharedChannel group) throws InterruptedException, StateTransferException {
        joined(group.channel);
        var opened = new ServiceConnection(this, group, order.isChosen());
        boolean tracksState = source.isTracked() && !opened.ordered;
        SavedHoldings saved;
        try {
            saved = tracksState ? source.restore(opened) : null;
            order.attach(opened);
        } catch (StateTransferException e) {
            opened.state.close();
            throw e;
        }
        local_addr = opened.addresses.own(opened.self);
        cluster_name = groupName != null ? groupName : group.channel.getClusterName();
        if (up_handler != null) {
            up_handler.setLocalAddress(local_addr);
        }
        try {
            group.open(id, opened, tracksState, saved, () -> {
                connection = opened;
                // As in JGroups, the first view's callback already sees a connected channel.
                state = State.CONNECTED;
            });
            opened.link.request(it -> it.mergeItself(mergesItself));
            if (opened.ordered) {
                source.forgetEarlier();
            } else if (!tracksState) {
                source.connectedWithoutState(opened);
            }
            opened.awaitConnected();
        } catch (InterruptedException | RuntimeException e) {
            disconnect();
            throw e;
        }
        notifyChannelConnected(this);
        order.connected(opened);
    }

    @Override
    public void prepareToClose() {
        ServiceConnection current = connection;
        OrderedHost host = order.host();
        if (host != null) {
            host.retire();
        } else if (current != null && current.state.saver.saves()) {
            refuseFromCallback("prepareToClose()");
            current.retire();
        }
    }

    @Override
    public JChannel disconnect() {
        lock.lock();
        try {
            order.close();
            return disconnect(false);
        } finally {
            lock.unlock();
        }
    }

    /** The host stays known, so that sends and the MBean can give its reason. */
    private void hostStopped(OrderedHost host) {
        lock.lock();
        try {
            if (host.equals(order.host())) {
                host.close();
                disconnect(false);
                application.inbox.execute(() -> application.tell(receiver -> receiver.stopped(host.stopReason())));
            }
        } finally {
            lock.unlock();
        }
    }

    private JChannel disconnect(boolean drain) {
        lock.lock();
        try {
            ServiceConnection ending = connection;
            if (ending != null) {
                ending.close(drain);
                source.disconnected(ending, drain);
                ending.sender.receipts.close();
                ending.addresses.forgetNames();
                connection = null;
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
            source.forgetEarlier();
            state = State.CLOSED;
            application.wakePullers();
            notifyChannelClosed(this);
        } finally {
            lock.unlock();
        }
        multiplexer.closed(this);
    }

    /** Tells the application that the stack is about to restart, while the others still count this member in. */
    void announceRestart() {
        ServiceConnection current = connection;
        if (current != null) {
            Optional.ofNullable(order.host()).ifPresent(OrderedHost::pause);
            current.suspend("stack '" + multiplexer.name() + "' is restarting");
            current.drain(ServiceConnection.CALLBACK_PATIENCE_MILLIS);
        }
    }

    /** Disconnects for a restart of the stack. Senders wait until {@code done}. Returns whether it was connected. */
    boolean suspend(CountDownLatch done) {
        restarted = done;
        boolean wasConnected = connection != null;
        disconnect(true);
        if (wasConnected && source.isTracked()) {
            multiplexer.registrations.add(id);
        }
        return wasConnected;
    }

    /** A log must not stay open for a service that the restart could not bring back. */
    void restartEnded() {
        lock.lock();
        try {
            if (connection == null && !order.hasStopped()) {
                order.close();
            }
        } finally {
            lock.unlock();
        }
    }

    private ServiceConnection requireConnection() {
        ServiceConnection current = connection;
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
        awaitRestart();
        refuseIfSpectator();
        OrderedHost host = order.host();
        if (host != null && host.send(message)) {
            return this;
        }
        ServiceConnection current = connection;
        if (current == null || !current.send(message)) {
            if (MuxThreads.currentCallbacks() == null) {
                restarted.await();
            }
            if (!requireConnection().send(message)) {
                throw notConnected();
            }
        }
        return this;
    }

    /** An ordered service delivers nothing while its stack restarts, so a write would only run out of time. */
    private void awaitRestart() throws InterruptedException {
        if (connection == null && MuxThreads.currentCallbacks() == null) {
            restarted.await();
        }
    }

    private void refuseIfSpectator() {
        ServiceConnection current = connection;
        if (current != null && current.group.settings.role() == Role.SPECTATOR) {
            throw new IllegalStateException(label() + " cannot send, because this member is a spectator");
        }
    }

    @Override
    public @Nullable Message receive(long timeoutMillis) throws InterruptedException {
        checkClosed();
        return application.pull(timeoutMillis);
    }

    @Override
    public JChannel setReceiver(Receiver newReceiver) {
        super.setReceiver(newReceiver);
        application.receiverChanged();
        return this;
    }

    @Override
    public JChannel setUpHandler(UpHandler handler) {
        super.setUpHandler(handler);
        application.receiverChanged();
        return this;
    }

    // Order

    @Override
    public MuxChannel registerForOrder() {
        lock.lock();
        try {
            checkClosed();
            if (connection != null && !isOrdered()) {
                throw new IllegalStateException(label() + " is connected; register for order before connecting");
            }
            order.register();
            return this;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public boolean isOrdered() {
        ServiceConnection current = connection;
        return current != null ? current.ordered : order.host() != null || order.isWanted();
    }

    @Override
    public @Nullable Object sendAndWait(Message message) throws InterruptedException {
        requireHost("sendAndWait()");
        refuseFromCallback("sendAndWait()");
        return OrderedSender.await(submit(message));
    }

    @Override
    public CompletableFuture<@Nullable Object> submit(Message message) throws InterruptedException {
        requireNonNull(message, "message");
        awaitRestart();
        refuseIfSpectator();
        return requireHost("submit()").submit(message);
    }

    @Override
    public void barrier() throws InterruptedException {
        awaitRestart();
        OrderedHost host = requireHost("barrier()");
        refuseFromCallback("barrier()");
        host.barrier();
    }

    private OrderedHost requireHost(String call) {
        OrderedHost host = order.host();
        if (host != null) {
            return host;
        }
        throw isOrdered()
                ? notConnected()
                : new IllegalStateException(
                        call + " needs an ordered service, and " + label()
                                + " is not ordered; set ordered = true in @Multiplexed, or call registerForOrder() before connecting");
    }

    // Views

    @Override
    @Nullable
    ServiceAddresses addresses() {
        ServiceConnection current = connection;
        return current == null ? null : current.addresses;
    }

    /** What the state callbacks will reach, as far as can be told: the receiver, or else a dispatcher's. */
    @Nullable
    Object stateHolder() {
        return receiver != null ? receiver : dispatcher().map(StateHolders::of).orElse(null);
    }

    @Override
    @Nullable
    RequestCorrelator correlator() {
        return dispatcher().map(MessageDispatcher::getCorrelator).orElse(null);
    }

    private Optional<MessageDispatcher> dispatcher() {
        Set<ChannelListener> listeners = channel_listeners;
        for (ChannelListener listener : listeners == null ? Set.<ChannelListener>of() : listeners) {
            if (listener instanceof MessageDispatcher dispatcher
                    && dispatcher.getProtocolAdapter().equals(up_handler)) {
                return Optional.of(dispatcher);
            }
        }
        return Optional.empty();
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
        ServiceConnection current = connection;
        return current == null ? null : current.view();
    }

    @Override
    public @Nullable View getClusterView() {
        ServiceConnection current = connection;
        return current == null ? null : current.group.channel.getView();
    }

    // State

    @Override
    public MuxChannel getState(@Nullable Address provider, long timeoutMillis) throws Exception {
        if (order.host() != null) {
            refuseFromCallback("getState()");
            hostWithState().awaitState(timeoutMillis);
            return this;
        }
        ServiceConnection current = requireConnection();
        refuseFromCallback("getState()");
        View hosts = current.view();
        if (provider != null && hosts != null && !hosts.containsMember(provider)) {
            throw new StateTransferException(
                    label() + " does not run on " + provider + "; its hosts are " + hosts.getMembers());
        }
        source.fetch(current, provider == null ? null : current.addresses.toMember(provider), timeoutMillis);
        return this;
    }

    /** A holder of state may be set after the connect, as a ReplicatedHashMap often is. The host then begins again, with state. */
    private OrderedHost hostWithState() throws Exception {
        multiplexer.restarts.readLock().lockInterruptibly();
        lock.lock();
        try {
            OrderedHost host = requireHost("getState()");
            if (host.hasState) {
                return host;
            }
            if (!StateHolders.hasState(stateHolder())) {
                throw new StateTransferException(
                        label()
                                + " is ordered and has no state; set a receiver that has getState and setState, or leave out this call");
            }
            ServiceConnection current = connection;
            if (current != null) {
                order.reopenWithState(current);
            } else {
                // A log that stores a state has stopped this host for having none.
                join(false);
            }
            return requireHost("getState()");
        } finally {
            lock.unlock();
            multiplexer.restarts.readLock().unlock();
        }
    }

    private void refuseFromCallback(String call) {
        if (application.inbox.isRunningOnThisThread()) {
            throw new IllegalStateException(call + " would wait for the callback of " + label()
                    + " that calls it; call it from another thread");
        }
    }

    @Override
    public boolean isReady() {
        ServiceConnection current = connection;
        OrderedHost host = order.host();
        return current != null && (current.ordered ? host != null && host.log.isReady() : current.isReady());
    }

    @Override
    public boolean awaitReady(Duration timeout) throws InterruptedException {
        if (isReady()) {
            return true;
        }
        refuseFromCallback("awaitReady()");
        OrderedHost host = order.host();
        if (host != null) {
            return host.log.awaitReady(timeout);
        }
        ServiceConnection current = requireConnection();
        current.link.request(ServiceRequests::hurry);
        return current.readiness.await(timeout);
    }

    @Override
    public MuxChannel setMergesItself(boolean enabled) {
        mergesItself = enabled;
        ServiceConnection current = connection;
        if (current != null) {
            current.link.request(it -> it.mergeItself(enabled));
        }
        return this;
    }

    @Override
    public boolean startFlush(long timeoutMillis) throws InterruptedException {
        refuseFromCallback("startFlush()");
        ServiceConnection current = requireConnection();
        return current.group.startFlush(timeoutMillis, current);
    }

    @Override
    public void stopFlush() {
        multiplexer.stopFlush();
    }

    // Facts

    public boolean wantsState() {
        OrderedHost host = order.host();
        return host != null ? host.hasState : source.isRegistered();
    }

    /** Empty unless the service has a log. */
    public Optional<OrderedLog.Progress> logProgress() {
        return Optional.ofNullable(order.host()).map(host -> host.log.progress());
    }

    public String stopReason() {
        return Optional.ofNullable(order.host()).map(OrderedHost::stopReason).orElse("");
    }

    /** What troubles the log now comes before what has happened earlier. */
    public String lastProblem() {
        return Optional.ofNullable(order.host())
                .map(OrderedHost::problem)
                .filter(it -> !it.isEmpty())
                .orElse(counters.lastProblem);
    }

    public long backlogMessages() {
        return counters.backlogMessages.sum() + application.queuedForPull();
    }

    public long spooledBytes() {
        var bytes = new AtomicLong();
        Optional.ofNullable(connection).ifPresent(current -> current.link.request(it -> bytes.set(it.spooledBytes())));
        return bytes.get();
    }

    public List<String> missingHosts() {
        ServiceConnection current = connection;
        return current == null ? List.of() : current.state.missingHosts();
    }

    public void forgetHost(String node) {
        var found = new AtomicBoolean();
        requireConnection().link.request(it -> found.set(it.forgetHost(node)));
        if (!found.get()) {
            throw new IllegalArgumentException(
                    label() + " has no missing host named '" + node + "'; its missing hosts are " + missingHosts());
        }
    }

    public long creditBytes() {
        ServiceConnection current = connection;
        return current == null || current.ordered ? 0 : current.outboxes.multicastCreditBytes();
    }

    @Override
    public String toString() {
        return label() + " (" + state + ")";
    }
}
