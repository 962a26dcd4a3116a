package io.trunkline.transport;

import io.netty.buffer.ByteBuf;
import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.transport.internal.FrameBundler;
import io.trunkline.transport.internal.MessageUpcall;
import io.trunkline.transport.internal.NettyLogging;
import io.trunkline.transport.internal.PeerAcceptor;
import io.trunkline.transport.internal.PeerSenders;
import io.trunkline.transport.internal.QuietLog;
import io.trunkline.transport.internal.TransportFrames;
import io.trunkline.transport.internal.TransportHandshake;
import io.trunkline.transport.internal.TransportLimits;
import io.trunkline.transport.internal.TransportTls;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import org.jgroups.Address;
import org.jgroups.Event;
import org.jgroups.PhysicalAddress;
import org.jgroups.annotations.MBean;
import org.jgroups.annotations.ManagedAttribute;
import org.jgroups.annotations.Property;
import org.jgroups.conf.AttributeType;
import org.jgroups.protocols.TP;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.stack.IpAddress;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * A JGroups transport that multicasts over one TCP connection to each member. No sender ever waits for a peer: what
 * a socket cannot take at once goes to that peer's bounded queue, and what the queue cannot take is dropped, for the
 * reliable protocols above to repeat. A broken connection raises a suspicion, so the stack needs no FD_SOCK.
 *
 * <p>The transport has two threads, however large the group. One reads, with epoll on Linux (x86-64 and AArch64) and
 * NIO elsewhere. The other connects and drains the queues, always with NIO, whose sockets senders can share safely. A
 * broadcast is encoded once, and the peers' queues share its bytes. In a burst, a message waits up to about 0.1 ms for
 * others to fill its frame. Under TLS, every frame goes through the writing thread and is encrypted once for each
 * member.
 *
 * <p>A dropped message with the flag {@code NO_RELIABILITY} is lost. A member that leaves on purpose is not suspected.
 * A connection that sends a bad frame, or has another version, group or secret, is closed and counted. When the JGroups
 * channel has closed, the port is free, and queued frames get one more second in the background.
 *
 * <p>Unless {@link #useTls} is called, both ends of a connection prove the secret in {@code secret_file}, or else the
 * node's secret. A program outside a node uses its account's secret on loopback, so it joins that account's nodes. On
 * any other address it has no secret by default, and admits every member that has none.
 *
 * <p>The attributes for addresses, ports and {@code thread_pool} are those of every JGroups transport. Of the {@code
 * bundler} attributes only {@code max_size} counts, unless {@code bundler_type} chooses one of JGroups' bundlers. With
 * the factory's {@code ExposeProtocols} on, the protocol's MBean has {@code PeerSummaries}, {@code Suspicions},
 * {@code RejectedConnections} and {@code NativeInUse}.
 */
@MBean(description = "Multicast over one TCP connection to each member")
public class VirtualMulticast extends TP {
    static {
        NettyLogging.skipFutileSearch();
    }

    @Property(
            name = "connect_timeout",
            type = AttributeType.TIME,
            writable = false,
            description = "How long a connection attempt may take")
    private long connectTimeoutMillis = 2_000;

    @Property(
            name = "stall_timeout",
            type = AttributeType.TIME,
            writable = false,
            description = "How long a peer may read nothing while frames wait, or delay its handshake; at least 500ms")
    private long stallTimeoutMillis = 10_000;

    @Property(
            name = "max_queue_size",
            type = AttributeType.BYTES,
            writable = false,
            description = "The bytes that may wait for one peer; further frames are dropped and counted")
    private long maxQueueBytes = 32_000_000;

    @Property(
            name = "max_frame_size",
            type = AttributeType.BYTES,
            writable = false,
            description = "The largest frame sent or accepted; a larger one closes its connection")
    private int maxFrameBytes = 32_000_000;

    @Property(
            name = "max_connections",
            writable = false,
            description = "The most incoming connections that may be open at once")
    private int maxConnections = 1_024;

    @Property(
            name = "direct_delivery",
            writable = false,
            description =
                    "Delivers application messages on the reading thread. Only for receivers that never block, such as the multiplexer")
    private boolean directDelivery;

    @Property(name = "use_native", writable = false, description = "Reads with epoll where it is available")
    private boolean useNative = true;

    @Property(
            name = "secret_file",
            writable = false,
            description =
                    "A file with the secret that members without TLS prove. By default the node's; outside a node, the account's on loopback and none elsewhere")
    private @Nullable String secretFile;

    private final LongAdder suspicions = new LongAdder();
    private final QuietLog problems = new QuietLog(this);
    private volatile Optional<TransportTls> tls = Optional.empty();
    private volatile Optional<ClusterSecret> secret = Optional.empty();
    private volatile @Nullable PeerAcceptor acceptor;
    private volatile @Nullable PeerSenders peers;
    private volatile @Nullable IpAddress advertised;

    /** A transport with default settings, for a stack built in code or from a file. */
    public VirtualMulticast() {
        bundler_type = FrameBundler.class.getName();
    }

    /**
     * Makes every connection mutual TLS 1.3. Whoever has a certificate that the context trusts may join; host names are
     * not compared. Call it before the channel connects.
     *
     * @param contexts asked for each connection, and must not block
     */
    public void useTls(Supplier<SSLContext> contexts) {
        if (acceptor != null) {
            throw new IllegalStateException("the port is open already; call useTls before the channel connects");
        }
        tls = Optional.of(new TransportTls(contexts));
    }

    @ManagedAttribute(description = "Whether connections use mutual TLS")
    public boolean isTlsInUse() {
        return tls.isPresent();
    }

    /** Returns the status of each member, and of each other address that was tried in the last minute. */
    public List<PeerStatus> peers() {
        PeerSenders current = peers;
        return current == null ? List.of() : current.statuses();
    }

    @ManagedAttribute(description = "Each peer's connection, queue, failures and dropped frames")
    public String[] getPeerSummaries() {
        return peers().stream()
                .map(it -> "%s %s sent=%d queued=%d failures=%d dropped=%d %s"
                        .formatted(
                                it.address(),
                                it.connected() ? "connected" : "unconnected",
                                it.sentBytes(),
                                it.queuedBytes(),
                                it.failures(),
                                it.droppedFrames(),
                                it.lastFailure())
                        .strip())
                .toArray(String[]::new);
    }

    @ManagedAttribute(description = "Suspicions raised because a connection to a member failed")
    public long getSuspicions() {
        return suspicions.sum();
    }

    @ManagedAttribute(description = "Incoming connections closed for a bad handshake, a bad frame or a limit")
    public long getRejectedConnections() {
        PeerAcceptor current = acceptor;
        return current == null ? 0 : current.rejected();
    }

    @ManagedAttribute(description = "Whether reading uses epoll")
    public boolean isNativeInUse() {
        PeerAcceptor current = acceptor;
        return current != null && current.isNative();
    }

    @Override
    public boolean supportsMulticasting() {
        return false;
    }

    @Override
    public void init() throws Exception {
        limits(); // Refuses bad settings before anything is started.
        super.init();
    }

    private TransportLimits limits() {
        return new TransportLimits(
                connectTimeoutMillis, stallTimeoutMillis, maxQueueBytes, maxFrameBytes, maxConnections);
    }

    @Override
    public void start() throws Exception {
        if (bundler.getMaxSize() > maxFrameBytes) {
            throw new IllegalArgumentException("bundler.max_size (%d) must not be above max_frame_size (%d)"
                    .formatted(bundler.getMaxSize(), maxFrameBytes));
        }
        bind_addr = Objects.requireNonNullElse(bind_addr, InetAddress.getLoopbackAddress());
        secret = tls.isPresent() ? Optional.empty() : Optional.of(chooseSecret());
        InetAddress host = advertisedHost();
        var bound = new PeerAcceptor(limits(), useNative, tls, new MessageUpcall(this, directDelivery), problems);
        int port = bound.bind(bind_addr, bind_port, port_range);
        acceptor = bound;
        advertised = new IpAddress(host, external_port > 0 ? external_port : port);
        if (bundler instanceof FrameBundler own) {
            own.attach(this::send, this::runOnWriter, maxFrameBytes, problems);
        }
        try {
            super.start();
        } catch (Exception e) {
            bound.close();
            throw e;
        }
    }

    private ClusterSecret chooseSecret() throws IOException {
        if (secretFile != null) {
            return ClusterSecret.read(Path.of(secretFile));
        }
        Optional<ClusterSecret> ofNode = ClusterSecret.installed();
        return ofNode.isPresent() ? ofNode.get() : ClusterSecret.byDefaultAt(bind_addr);
    }

    private InetAddress advertisedHost() throws SocketException {
        if (external_addr != null) {
            return external_addr;
        }
        return bind_addr.isAnyLocalAddress()
                ? Objects.requireNonNullElse(Util.getNonLoopbackAddress(), InetAddress.getLoopbackAddress())
                : bind_addr;
    }

    /** The group's name, which the handshake carries, is known only from here on. */
    @Override
    protected void handleConnect() {
        if (peers == null) {
            IpAddress own = Objects.requireNonNull(advertised);
            var handshake = new TransportHandshake(
                    cluster_name.toString(), secret, new InetSocketAddress(own.getIpAddress(), own.getPort()));
            peers = new PeerSenders(
                    bind_addr, handshake, tls, limits(), this::memberAddresses, this::connectionFailed, problems);
            Objects.requireNonNull(acceptor).accept(handshake);
        }
    }

    @Override
    public void stop() {
        super.stop();
        PeerSenders outgoing = peers;
        peers = null;
        if (outgoing != null) {
            outgoing.close();
        }
        PeerAcceptor incoming = acceptor;
        acceptor = null;
        if (incoming != null) {
            incoming.close();
        }
        members.clear();
    }

    @Override
    protected @Nullable PhysicalAddress getPhysicalAddress() {
        return advertised;
    }

    @Override
    public void sendUnicast(PhysicalAddress destination, byte[] data, int offset, int length) {
        sendUnicasts(List.of(destination), data, offset, length);
    }

    /** The way in for JGroups' own bundlers, which {@code bundler_type} can still choose. */
    @Override
    protected void sendUnicasts(List<PhysicalAddress> destinations, byte[] data, int offset, int length) {
        if (length > maxFrameBytes) {
            problems.oversized(length, maxFrameBytes);
        } else {
            write(destinations, TransportFrames.wrap(data, offset, length));
        }
    }

    private void send(@Nullable Address destination, ByteBuf frame) {
        List<PhysicalAddress> targets = new ArrayList<>();
        if (destination != null) {
            resolve(destination, targets);
        } else {
            for (Address member : members.isEmpty() ? logical_addr_cache.keySet() : members) {
                resolve(member, targets);
            }
        }
        write(targets, frame);
    }

    private void resolve(Address member, List<PhysicalAddress> targets) {
        PhysicalAddress target = physical(member);
        if (target == null) {
            if (who_has_cache.addIfAbsentOrExpired(member)) {
                thread_pool.execute(() ->
                        fetchResponsesFromDiscoveryProtocol(List.of(member)).done());
            }
        } else if (!target.equals(advertised) && !targets.contains(target)) {
            targets.add(target);
        }
    }

    private @Nullable PhysicalAddress physical(Address member) {
        return member instanceof PhysicalAddress address ? address : getPhysicalAddressFromCache(member);
    }

    private void write(List<PhysicalAddress> targets, ByteBuf frame) {
        try {
            PeerSenders current = peers;
            if (current != null) {
                current.send(targets, frame);
            }
        } finally {
            frame.release();
        }
    }

    private void runOnWriter(Runnable task) {
        PeerSenders current = peers;
        if (current == null || !current.execute(task)) {
            task.run();
        }
    }

    private Collection<PhysicalAddress> memberAddresses() {
        List<PhysicalAddress> addresses = new ArrayList<>();
        members.forEach(member -> resolve(member, addresses));
        return addresses;
    }

    private void connectionFailed(PhysicalAddress address, String reason) {
        List<Address> suspects = members.stream()
                .filter(member -> address.equals(physical(member)))
                .toList();
        GMS membership = stack.findProtocol(GMS.class);
        if (suspects.isEmpty() || (membership != null && membership.isLeaving())) {
            return;
        }
        suspicions.increment();
        problems.warn(address, () -> "suspecting %s at %s: %s".formatted(suspects, address, reason));
        thread_pool.execute(() -> up_prot.up(new Event(Event.SUSPECT, suspects)));
    }
}
