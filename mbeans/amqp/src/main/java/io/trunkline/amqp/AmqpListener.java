package io.trunkline.amqp;

import static io.trunkline.base.spi.jmx.Bounds.within;

import io.trunkline.amqp.internal.Acceptor;
import io.trunkline.amqp.internal.Addresses;
import io.trunkline.amqp.internal.DroppedMessages.Reason;
import io.trunkline.amqp.internal.Entry;
import io.trunkline.amqp.internal.Figures;
import io.trunkline.amqp.internal.Limits;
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
    private volatile int maxFrameBytes = Limits.MOST_FRAME_BYTES;
    private volatile int maxConnections = Limits.connectionsThatFit();
    private volatile int maxSessionsPerConnection = 1024;
    private volatile int maxLinksPerSession = 1024;
    private volatile int maxLinks = Limits.linksThatFit();
    private volatile int idleTimeoutMillis = 60_000;
    private volatile int handshakeTimeoutMillis = 10_000;
    private volatile int memoryWaitMillis = 10_000;
    private volatile int maxTransactions = Limits.linksThatFit();
    private volatile int maxTransactionBytes = 64 << 20;
    private volatile int maxTransactionOperations = 100_000;
    private volatile int transactionTimeoutMillis = 30 * 60_000;
    private volatile int detachedLinkTimeoutMillis = 10_000;

    private volatile Entry entry = new Entry(Optional.empty(), false);
    private volatile Figures figures = new Figures();
    private volatile @Nullable Acceptor acceptor;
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
            var limits = new Limits(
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
            InetSocketAddress address = Addresses.toBind(bindAddress, port);
            entry = entryAt(address);
            figures = new Figures();
            var opened = new Acceptor(addresses, runtime, address, limits, entry, figures);
            acceptor = opened;
            unlist = addresses.listenerOpened(bindAddress, opened.port());
        }
    }

    private Entry entryAt(InetSocketAddress address) {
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
        return new Entry(tls, !open);
    }

    @Override
    public synchronized void stop() {
        Acceptor stopping = acceptor;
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
        Acceptor running = acceptor;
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
        return entry.tls().isPresent();
    }

    @Override
    public boolean isLoginRequired() {
        return entry.needsLogin();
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
        maxFrameBytes = within("MaxFrameBytes", bytes, Limits.LEAST_FRAME_BYTES, Limits.MOST_FRAME_BYTES);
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
        return figures.timedOutTransactions.sum();
    }

    @Override
    public int getTransactionCount() {
        return figures.transactions.get();
    }

    @Override
    public long getTransactionBytes() {
        return figures.transactionBytes.get();
    }

    @Override
    public int getConnectionCount() {
        return figures.connections.get();
    }

    @Override
    public int getSessionCount() {
        return figures.sessions.get();
    }

    @Override
    public int getLinkCount() {
        return figures.links.get();
    }

    @Override
    public long getIncomingBytes() {
        return figures.incomingBytes.sum();
    }

    @Override
    public long getMessagesReceived() {
        return figures.received.sum();
    }

    @Override
    public long getMessagesSent() {
        return figures.sent.sum();
    }

    @Override
    public long getMessagesRejected() {
        return figures.rejected.sum();
    }

    @Override
    public long getMessagesUnknown() {
        return figures.unknown.sum();
    }

    @Override
    public long getMessagesDropped() {
        return figures.dropped.total();
    }

    @Override
    public long getDroppedRefused() {
        return figures.dropped.count(Reason.REFUSED);
    }

    @Override
    public long getDroppedUnconsumed() {
        return figures.dropped.count(Reason.UNCONSUMED);
    }

    @Override
    public long getDroppedLinkClosed() {
        return figures.dropped.count(Reason.LINK_CLOSED);
    }

    @Override
    public long getDroppedAbandoned() {
        return figures.dropped.count(Reason.ABANDONED);
    }

    @Override
    public long getDroppedAfterCommit() {
        return figures.dropped.count(Reason.AFTER_COMMIT);
    }

    @Override
    public long getConnectionsFailed() {
        return figures.failed.sum();
    }

    @Override
    public String getLastFailure() {
        return figures.lastFailure;
    }
}
