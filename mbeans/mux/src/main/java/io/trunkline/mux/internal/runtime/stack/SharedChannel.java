package io.trunkline.mux.internal.runtime.stack;

import static java.util.Objects.requireNonNull;

import io.trunkline.mux.Role;
import io.trunkline.mux.internal.config.ActiveConfiguration;
import io.trunkline.mux.internal.connectivity.ConnectivityCheck;
import io.trunkline.mux.internal.protocol.MuxCore;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.internal.protocol.endpoint.SavedHoldings;
import io.trunkline.mux.internal.protocol.endpoint.ServiceEndpoint;
import io.trunkline.mux.internal.protocol.membership.MembershipObserver;
import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import io.trunkline.mux.internal.runtime.threads.ThrottledLog;
import io.trunkline.mux.internal.wire.FrameCodec;
import io.trunkline.mux.internal.wire.MalformedFrameException;
import io.trunkline.mux.internal.wire.MuxFrame;
import io.trunkline.mux.spi.StackPortException;
import java.io.IOException;
import java.net.BindException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jgroups.Address;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.UpHandler;
import org.jgroups.View;
import org.jgroups.protocols.TP;
import org.jgroups.util.ByteArray;
import org.jgroups.util.MessageBatch;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/** One membership of a stack's group: the connected JChannel, and the lock and timer that drive the core on it. */
public final class SharedChannel implements UpHandler {
    private static final long FAREWELL_MILLIS = 2_000;

    public final MuxSettings settings;
    public final JChannel channel;
    public final StackHistory history;
    public final PauseWatch pauses = new PauseWatch();
    private final MuxFrameSender sender;
    private final Events events;
    private final Map<String, ConnectedService> services = new ConcurrentHashMap<>();
    private final ReentrantLock lock = new ReentrantLock();
    private final ScheduledExecutorService timer;
    private final CountDownLatch farewell = new CountDownLatch(1);
    private final ThrottledLog problems = new ThrottledLog(SharedChannel.class);
    private final long startMillis = System.currentTimeMillis();
    private final long startNanos = System.nanoTime();
    private volatile @Nullable Address self;
    private volatile @Nullable MuxCore core;
    private volatile @Nullable ConnectedService flushOwner;

    /** One connection of a service, with the calls that reach it from outside the core. */
    public interface ConnectedService extends ServiceEndpoint {
        void receive(Address member, MuxFrame.Direct frame);

        void suspect(Address member);
    }

    /** Hears of members. Called under the core's lock. */
    public interface Events {
        void memberChanged(MembershipObserver.Change change, Address member, boolean spectator);
    }

    private SharedChannel(String stack, JChannel channel, MuxSettings settings, Events events, StackHistory history) {
        this.history = history;
        this.channel = channel;
        this.settings = settings;
        this.events = events;
        sender = new MuxFrameSender(
                channel, new HostProbes(channel, (member, refused) -> run(it -> it.probed(member, refused))));
        timer = new ScheduledThreadPoolExecutor(
                1,
                task -> MuxThreads.newThread(task, "trunkline-mux-timer-" + stack),
                new ThreadPoolExecutor.DiscardPolicy());
    }

    /** Blocks for discovery. */
    public static SharedChannel join(
            String stack, ActiveConfiguration configuration, MuxSettings settings, Events events, StackHistory history)
            throws Exception {
        JChannel channel = null;
        try {
            channel = configuration.newChannel(stack, settings.portOffset());
            var group = new SharedChannel(stack, channel, settings, events, history);
            channel.setUpHandler(group);
            ConnectivityCheck.of(channel)
                    .ifPresent(check -> check.whenExcluded(others -> {
                        group.runLocked(it -> it.excludedBy(others));
                        MuxThreads.POOL.execute(group::flush);
                    }));
            channel.setName(settings.nodeName());
            channel.connect(settings.groupName(stack));
            group.pauses.start(channel.getProtocolStack());
            group.schedule(group::tick, MuxLimits.TICK_MILLIS);
            return group;
        } catch (Exception e) {
            IOException failure = cannotConnect(stack, e, channel);
            Util.close(channel);
            throw failure;
        }
    }

    private static IOException cannotConnect(String stack, Exception failure, @Nullable JChannel channel) {
        String problem = "stack '" + stack + "' cannot connect: ";
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof BindException && channel != null) {
                TP transport = channel.getProtocolStack().getTransport();
                return new StackPortException(
                        problem + "port " + transport.getBindPort() + " on "
                                + transport.getBindAddress().getHostAddress()
                                + " is in use or cannot be bound; stop what holds it, or choose another port offset",
                        failure);
            }
        }
        return new IOException(problem + Objects.toString(failure.getMessage(), failure.toString()), failure);
    }

    /** The channel forgets its address when it closes. */
    public Address self() {
        return requireNonNull(self);
    }

    public void leave() {
        run(MuxCore::announceDeparture);
        MuxThreads.awaitQuietly(farewell, FAREWELL_MILLIS);
        timer.shutdownNow();
        channel.close();
    }

    private void tick() {
        try {
            MuxThreads.POOL.startWaiting();
            run(it -> it.tick(nowMillis()));
        } finally {
            schedule(this::tick, MuxLimits.TICK_MILLIS);
        }
    }

    /** Does nothing once the group is left. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void schedule(Runnable task, long delayMillis) {
        Runnable guarded = () -> {
            try {
                task.run();
            } catch (RuntimeException | Error e) {
                problems.warn(() -> "the multiplexer's timer failed", e);
            }
        };
        timer.schedule(guarded, delayMillis, TimeUnit.MILLISECONDS);
    }

    private long nowMillis() {
        return startMillis + TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    }

    /** Calls the core, and leaves what it sends queued for {@link #flush}. */
    public void runLocked(Consumer<MuxCore> action) {
        lock.lock();
        try {
            pauses.check(requireNonNull(core));
            action.accept(core);
        } finally {
            lock.unlock();
        }
    }

    /** Makes sure that the core knows of a pause that has just ended. */
    public void noticePause() {
        if (pauses.isOverdue()) {
            run(unused -> {});
        }
    }

    public void flush() {
        sender.flush();
    }

    public void run(Consumer<MuxCore> action) {
        runLocked(action);
        flush();
    }

    /** Sends a frame that the core has no part in. */
    public void send(Address member, MuxFrame frame) {
        if (member.equals(channel.getAddress())) {
            receive(member, frame);
        } else {
            sender.unicast(member, frame);
        }
        flush();
    }

    /**
     * Opens the service in the core.
     *
     * @param publish lets other threads send. It runs under the lock, so that no send reaches the core ahead of the service.
     */
    public void open(
            String id, ConnectedService service, boolean wantsState, @Nullable SavedHoldings saved, Runnable publish) {
        services.put(id, service);
        run(it -> {
            publish.run();
            it.open(id, wantsState, saved, service);
        });
    }

    public void forget(String id, ConnectedService service) {
        services.remove(id, service);
    }

    /** A service's flush ends with its connection at the latest. */
    public boolean startFlush(long timeoutMillis, @Nullable ConnectedService owner) throws InterruptedException {
        var outcome = new CompletableFuture<Boolean>();
        run(it -> {
            it.startQuiesce(outcome::complete);
            if (outcome.getNow(true)) {
                flushOwner = owner;
            }
        });
        try {
            return outcome.get(timeoutMillis, TimeUnit.MILLISECONDS);
        } catch (ExecutionException | TimeoutException e) {
            stopFlush();
            return false;
        } catch (InterruptedException e) {
            stopFlush();
            throw e;
        }
    }

    public void stopFlush() {
        run(it -> {
            flushOwner = null;
            it.stopQuiesce();
        });
    }

    public void stopFlushOf(ConnectedService service) {
        if (service.equals(flushOwner)) {
            stopFlush();
        }
    }

    @Override
    public UpHandler setLocalAddress(Address self) {
        this.self = self;
        core = new MuxCore(
                self, settings.role() == Role.SPECTATOR, settings.limits(), sender, new Observer(), nowMillis());
        return this;
    }

    @Override
    public @Nullable Object up(Event event) {
        if (event.getType() == Event.VIEW_CHANGE) {
            View view = event.getArg();
            runLocked(it -> it.viewChanged(view));
            // GMS holds its own lock here, so another thread sends.
            MuxThreads.POOL.execute(this::flush);
        } else if (event.getType() == Event.SUSPECT) {
            Object suspected = event.getArg();
            for (Object member : suspected instanceof Collection<?> several ? several : List.of(suspected)) {
                runLocked(it -> it.suspect((Address) member));
            }
        }
        return null;
    }

    @Override
    public @Nullable Object up(Message message) {
        receive(message);
        flush();
        return null;
    }

    @Override
    public void up(MessageBatch batch) {
        for (Message message : batch) {
            receive(message);
        }
        flush();
    }

    private void receive(Message message) {
        Address member = message.getSrc();
        if (!message.hasArray() || message.getArray() == null || member.equals(channel.getAddress())) {
            return;
        }
        try {
            receive(
                    member,
                    FrameCodec.decode(new ByteArray(message.getArray(), message.getOffset(), message.getLength())));
        } catch (MalformedFrameException e) {
            problems.warn(() -> "a message from " + member + " is ignored: " + e.getMessage(), null);
        } catch (RuntimeException e) {
            problems.warn(() -> "a frame from " + member + " could not be handled", e);
        }
    }

    private void receive(Address member, MuxFrame frame) {
        if (frame instanceof MuxFrame.Direct direct) {
            ConnectedService service = services.get(direct.service());
            if (service != null) {
                service.receive(member, direct);
            }
        } else {
            runLocked(it -> it.receive(member, frame));
        }
    }

    private final class Observer implements MembershipObserver {
        @Override
        public void memberChanged(Change change, Address member, boolean spectator) {
            events.memberChanged(change, member, spectator);
            if (change == Change.SUSPECTED && !spectator) {
                services.values().forEach(service -> service.suspect(member));
            }
        }

        @Override
        public void flushRequested(Address joiner, long round, List<String> services) {
            history.requested(joiner, round, services);
        }

        @Override
        public void stateProvided(Address joiner, String service, long bytes) {
            history.transferred(joiner, service, self(), bytes);
        }

        @Override
        public void excluded(List<Address> others) {
            history.add(StackHistory.GroupChange.EXCLUDED, self(), "this member was excluded by " + others);
        }

        @Override
        public void merged(List<List<Address>> sides) {
            history.add(StackHistory.GroupChange.MERGED, self(), "the sides " + sides + " have merged");
        }

        @Override
        public void placeInDoubt(String reason) {
            pauses.setInDoubt(true);
            history.add(
                    StackHistory.GroupChange.SUSPENDED,
                    self(),
                    reason + "; its services are not ready until the others confirm its membership");
        }

        @Override
        public void placeConfirmed() {
            pauses.setInDoubt(false);
            history.add(
                    StackHistory.GroupChange.CONFIRMED,
                    self(),
                    "every member of the view has confirmed that this one is still a member");
        }

        @Override
        public void farewellHeard() {
            farewell.countDown();
        }
    }
}
