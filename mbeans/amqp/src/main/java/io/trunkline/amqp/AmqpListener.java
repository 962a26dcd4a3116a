package io.trunkline.amqp;

import static io.trunkline.base.spi.jmx.Bounds.within;

import io.trunkline.amqp.internal.accepting.ClientAcceptor;
import io.trunkline.amqp.internal.limits.DroppedMessages.Reason;
import io.trunkline.amqp.internal.limits.ListenerCounters;
import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.amqp.internal.login.AdmissionPolicy;
import io.trunkline.amqp.internal.socket.Sockets;
import io.trunkline.amqpengine.spi.frame.FrameFormat;
import io.trunkline.base.spi.jmx.Bounds;
import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.address.Routing;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.security.spi.tls.NodeTls;
import jakarta.inject.Inject;
import jakarta.inject.Named;
import java.net.InetSocketAddress;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Lets AMQP 1.0 clients attach to the router's addresses. Its connections run on the node's lanes. */
public final class AmqpListener extends DescribedMBean implements AmqpListenerMBean {
    private static final int AMQP_PORT = 5672;

    private final AddressSpace addresses;
    private final NodeRuntime runtime;

    private volatile String bindAddress;
    private volatile int port;
    private volatile boolean insecure;
    private volatile int maxMessageBytes = Message.MOST_BYTES;
    private volatile int maxFrameBytes = FrameFormat.MOST_FRAME_BYTES;
    private volatile int maxConnections = ListenerLimits.connectionsThatFit();
    private volatile int maxSessionsPerConnection = 1024;
    private volatile int maxLinksPerSession = 1024;
    private volatile int maxLinks = ListenerLimits.linksThatFit();
    private volatile int idleTimeoutMillis = 60_000;
    private volatile int handshakeTimeoutMillis = 10_000;
    private volatile int memoryWaitMillis = 10_000;
    private volatile int maxTransactions = ListenerLimits.linksThatFit();
    private volatile int maxTransactionBytes = 64 << 20;
    private volatile int maxTransactionOperations = 100_000;
    private volatile int transactionTimeoutMillis = 30 * 60_000;
    private volatile int detachedLinkTimeoutMillis = 10_000;

    private volatile AdmissionPolicy admission = new AdmissionPolicy(Optional.empty(), false);
    private volatile ListenerCounters counters = new ListenerCounters();
    private volatile @Nullable ClientAcceptor acceptor;
    private Runnable unlist = () -> {};

    /** Nothing runs before {@link #start()}. */
    @Inject
    public AmqpListener(@Named(AddressSpace.NAME) Routing router) {
        super(AmqpListenerMBean.class);
        addresses = router;
        runtime = router.runtime();
        bindAddress = runtime.settings().host();
        port = runtime.settings().port(AMQP_PORT);
    }

    @Override
    public synchronized void start() {
        if (acceptor == null) {
            var limits = new ListenerLimits(
                    maxMessageBytes,
                    maxFrameBytes,
                    maxConnections,
                    maxSessionsPerConnection,
                    maxLinksPerSession,
                    maxLinks,
                    idleTimeoutMillis,
                    handshakeTimeoutMillis,
                    memoryWaitMillis,
                    maxTransactions,
                    maxTransactionBytes,
                    maxTransactionOperations,
                    transactionTimeoutMillis,
                    detachedLinkTimeoutMillis);
            InetSocketAddress address = Sockets.toBind(bindAddress, port);
            admission = admissionAt(address);
            counters = new ListenerCounters();
            var opened = new ClientAcceptor(addresses, runtime, address, limits, admission, counters);
            try {
                unlist = addresses.listenerOpened(bindAddress, opened.port());
            } catch (RuntimeException e) {
                opened.close();
                throw e;
            }
            acceptor = opened;
        }
    }

    private AdmissionPolicy admissionAt(InetSocketAddress address) {
        Optional<NodeTls> tls = NodeTls.current();
        // Without TLS, a node gets an address other than loopback only if it is run as insecure.
        boolean nodeConsents = tls.isPresent()
                ? runtime.settings().insecure()
                : runtime.settings().isBoundTo(bindAddress);
        boolean open = insecure || nodeConsents || address.getAddress().isLoopbackAddress();
        if (!open && tls.isEmpty()) {
            throw new IllegalStateException("AMQP on " + bindAddress + " would admit anyone who can reach it;"
                    + " bind to loopback, give the node a certificate, or set Insecure to accept that");
        }
        return new AdmissionPolicy(tls, !open);
    }

    @Override
    public synchronized void stop() {
        ClientAcceptor stopping = acceptor;
        acceptor = null;
        if (stopping != null) {
            unlist.run();
            stopping.close();
        }
    }

    @Override
    public String getBindAddress() {
        return bindAddress;
    }

    @Override
    public void setBindAddress(String address) {
        bindAddress = address.strip();
    }

    @Override
    public int getPort() {
        return port;
    }

    @Override
    public void setPort(int port) {
        this.port = Bounds.port(port);
    }

    @Override
    public int getBoundPort() {
        ClientAcceptor running = acceptor;
        return running == null ? 0 : running.port();
    }

    @Override
    public boolean isInsecure() {
        return insecure;
    }

    @Override
    public void setInsecure(boolean insecure) {
        this.insecure = insecure;
    }

    @Override
    public boolean isTls() {
        return admission.tls().isPresent();
    }

    @Override
    public boolean isLoginRequired() {
        return admission.needsLogin();
    }

    @Override
    public int getMaxMessageBytes() {
        return maxMessageBytes;
    }

    @Override
    public void setMaxMessageBytes(int bytes) {
        maxMessageBytes = within("MaxMessageBytes", bytes, 1, 1 << 30);
    }

    @Override
    public int getMaxFrameBytes() {
        return maxFrameBytes;
    }

    @Override
    public void setMaxFrameBytes(int bytes) {
        maxFrameBytes = within("MaxFrameBytes", bytes, FrameFormat.LEAST_FRAME_BYTES, FrameFormat.MOST_FRAME_BYTES);
    }

    @Override
    public int getMaxConnections() {
        return maxConnections;
    }

    @Override
    public void setMaxConnections(int count) {
        maxConnections = within("MaxConnections", count, 1, Integer.MAX_VALUE);
    }

    @Override
    public int getMaxSessionsPerConnection() {
        return maxSessionsPerConnection;
    }

    @Override
    public void setMaxSessionsPerConnection(int count) {
        maxSessionsPerConnection = within("MaxSessionsPerConnection", count, 1, 1 << 15);
    }

    @Override
    public int getMaxLinksPerSession() {
        return maxLinksPerSession;
    }

    @Override
    public void setMaxLinksPerSession(int count) {
        maxLinksPerSession = within("MaxLinksPerSession", count, 1, 1 << 16);
    }

    @Override
    public int getMaxLinks() {
        return maxLinks;
    }

    @Override
    public void setMaxLinks(int count) {
        maxLinks = within("MaxLinks", count, 1, Integer.MAX_VALUE);
    }

    @Override
    public int getIdleTimeoutMillis() {
        return idleTimeoutMillis;
    }

    @Override
    public void setIdleTimeoutMillis(int millis) {
        idleTimeoutMillis = within("IdleTimeoutMillis", millis, 0, Integer.MAX_VALUE);
    }

    @Override
    public int getHandshakeTimeoutMillis() {
        return handshakeTimeoutMillis;
    }

    @Override
    public void setHandshakeTimeoutMillis(int millis) {
        handshakeTimeoutMillis = within("HandshakeTimeoutMillis", millis, 1, Integer.MAX_VALUE);
    }

    @Override
    public int getMemoryWaitMillis() {
        return memoryWaitMillis;
    }

    @Override
    public void setMemoryWaitMillis(int millis) {
        memoryWaitMillis = within("MemoryWaitMillis", millis, 1, Integer.MAX_VALUE);
    }

    @Override
    public int getMaxTransactions() {
        return maxTransactions;
    }

    @Override
    public void setMaxTransactions(int count) {
        maxTransactions = within("MaxTransactions", count, 1, 1 << 30);
    }

    @Override
    public int getMaxTransactionBytes() {
        return maxTransactionBytes;
    }

    @Override
    public void setMaxTransactionBytes(int bytes) {
        maxTransactionBytes = within("MaxTransactionBytes", bytes, 1, 1 << 30);
    }

    @Override
    public int getMaxTransactionOperations() {
        return maxTransactionOperations;
    }

    @Override
    public void setMaxTransactionOperations(int count) {
        maxTransactionOperations = within("MaxTransactionOperations", count, 1, 1 << 30);
    }

    @Override
    public int getTransactionTimeoutMillis() {
        return transactionTimeoutMillis;
    }

    @Override
    public void setTransactionTimeoutMillis(int millis) {
        transactionTimeoutMillis = within("TransactionTimeoutMillis", millis, 0, Integer.MAX_VALUE);
    }

    @Override
    public int getDetachedLinkTimeoutMillis() {
        return detachedLinkTimeoutMillis;
    }

    @Override
    public void setDetachedLinkTimeoutMillis(int millis) {
        detachedLinkTimeoutMillis = within("DetachedLinkTimeoutMillis", millis, 1, Integer.MAX_VALUE);
    }

    @Override
    public long getTransactionsTimedOut() {
        return counters.timedOutTransactions.sum();
    }

    @Override
    public int getTransactionCount() {
        return counters.transactions.get();
    }

    @Override
    public long getTransactionBytes() {
        return counters.transactionBytes.get();
    }

    @Override
    public int getConnectionCount() {
        return counters.connections.get();
    }

    @Override
    public int getSessionCount() {
        return counters.sessions.get();
    }

    @Override
    public int getLinkCount() {
        return counters.links.get();
    }

    @Override
    public long getIncomingBytes() {
        return counters.incomingBytes.sum();
    }

    @Override
    public long getMessagesReceived() {
        return counters.received.sum();
    }

    @Override
    public long getMessagesSent() {
        return counters.sent.sum();
    }

    @Override
    public long getMessagesRejected() {
        return counters.rejected.sum();
    }

    @Override
    public long getMessagesUnknown() {
        return counters.unknown.sum();
    }

    @Override
    public long getMessagesDropped() {
        return counters.dropped.total();
    }

    @Override
    public long getDroppedRefused() {
        return counters.dropped.count(Reason.REFUSED);
    }

    @Override
    public long getDroppedUnconsumed() {
        return counters.dropped.count(Reason.UNCONSUMED);
    }

    @Override
    public long getDroppedLinkClosed() {
        return counters.dropped.count(Reason.LINK_CLOSED);
    }

    @Override
    public long getDroppedAbandoned() {
        return counters.dropped.count(Reason.ABANDONED);
    }

    @Override
    public long getDroppedAfterCommit() {
        return counters.dropped.count(Reason.AFTER_COMMIT);
    }

    @Override
    public long getConnectionsFailed() {
        return counters.failed.sum();
    }

    @Override
    public String getLastFailure() {
        return counters.lastFailure;
    }
}
