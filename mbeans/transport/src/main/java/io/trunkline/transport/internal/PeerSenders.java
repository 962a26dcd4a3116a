package io.trunkline.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.trunkline.base.spi.threads.VitalThreads;
import io.trunkline.transport.PeerStatus;
import java.net.InetAddress;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jgroups.PhysicalAddress;

/** The outgoing connections, and the writer thread that dials them, drains their queues and watches them. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty returns a future from every call.
public final class PeerSenders {
    final InetAddress localHost;
    final TransportHandshake handshake;
    final Optional<TransportTls> tls;
    final TransportLimits limits;
    final QuietLog problems;
    final BiConsumer<PhysicalAddress, String> failureListener;

    // NIO even where epoll is present: senders write to these sockets themselves, and only the JDK's socket makes
    // that safe against a concurrent close.
    final EventLoopGroup loop = TransportThreads.single("trunkline-transport-writer", NioIoHandler.newFactory());

    private final Map<PhysicalAddress, PeerSender> byAddress = new ConcurrentHashMap<>();
    private final Supplier<Collection<PhysicalAddress>> members;
    private volatile boolean closed;

    public PeerSenders(
            InetAddress localHost,
            TransportHandshake handshake,
            Optional<TransportTls> tls,
            TransportLimits limits,
            Supplier<Collection<PhysicalAddress>> members,
            BiConsumer<PhysicalAddress, String> failureListener,
            QuietLog problems) {
        this.localHost = localHost;
        this.handshake = handshake;
        this.tls = tls;
        this.limits = limits;
        this.members = members;
        this.failureListener = failureListener;
        this.problems = problems;
        loop.scheduleWithFixedDelay(
                VitalThreads.guard(this::tick),
                TransportLimits.TICK_MILLIS,
                TransportLimits.TICK_MILLIS,
                TimeUnit.MILLISECONDS);
    }

    /** Offers the same bytes to every target. The caller keeps its reference to the frame. */
    public void send(List<PhysicalAddress> targets, ByteBuf frame) {
        for (PhysicalAddress target : targets) {
            // A peer that was forgotten this very moment has left the map, so the second try finds a new one.
            if (!peer(target).offer(frame) && !closed) {
                peer(target).offer(frame);
            }
        }
    }

    private PeerSender peer(PhysicalAddress address) {
        PeerSender known = byAddress.get(address);
        return known != null ? known : byAddress.computeIfAbsent(address, it -> new PeerSender(it, this));
    }

    void forget(PhysicalAddress address) {
        byAddress.remove(address);
    }

    /** Runs a task on the writer thread; false if that has ended. */
    public boolean execute(Runnable task) {
        try {
            loop.execute(VitalThreads.guard(task));
            return true;
        } catch (RejectedExecutionException e) {
            return false;
        }
    }

    private void tick() {
        if (closed) {
            return;
        }
        Collection<PhysicalAddress> current = members.get();
        current.forEach(this::peer);
        byAddress.forEach((address, peer) -> peer.tick(current.contains(address)));
    }

    public List<PeerStatus> statuses() {
        return byAddress.values().stream()
                .map(PeerSender::status)
                .sorted(Comparator.comparing(PeerStatus::address))
                .toList();
    }

    boolean isClosed() {
        return closed;
    }

    /** Returns at once. What is still queued gets a moment to leave. */
    public void close() {
        closed = true;
        long lingerMillis = statuses().stream().anyMatch(peer -> peer.connected() && peer.queuedBytes() > 0)
                ? TransportLimits.CLOSE_MILLIS
                : 0;
        loop.schedule(
                () -> {
                    byAddress.values().forEach(PeerSender::disconnect);
                    TransportThreads.end(loop);
                },
                lingerMillis,
                TimeUnit.MILLISECONDS);
    }
}
