package io.trunkline.amqp;

import io.trunkline.mux.jmx.Description;

/** A listener, as {@code trunkline:type=Listener,name=amqp}. */
@Description("Accepts AMQP 1.0 connections. A changed setting applies at the next start")
public interface AmqpListenerMBean {
    @Description("Opens the port")
    void start();

    @Description("Closes the port and every connection")
    void stop();

    @Description("The address to listen on")
    String getBindAddress();

    void setBindAddress(String address);

    @Description("The port to listen on, or 0 for any free one. The default is 5672 plus the port offset")
    int getPort();

    void setPort(int port);

    @Description("The port that is open, or 0 while stopped")
    int getBoundPort();

    @Description("Whether to admit anonymous clients beyond loopback, and to listen there even without TLS")
    boolean isInsecure();

    void setInsecure(boolean insecure);

    @Description("Whether the port uses TLS, as it does when the node has a certificate")
    boolean isTls();

    @Description("Whether anonymous clients are refused, as they are beyond loopback")
    boolean isLoginRequired();

    @Description("The largest message that a client may send; 64 MB by default. A larger one closes its link")
    int getMaxMessageBytes();

    void setMaxMessageBytes(int bytes);

    @Description("The largest frame that a client may send; 64 KB by default and at most. A larger one closes the"
            + " connection")
    int getMaxFrameBytes();

    void setMaxFrameBytes(int bytes);

    @Description("The maximum number of connections; by default one per 384 KB of heap, up to 10,000")
    int getMaxConnections();

    void setMaxConnections(int count);

    @Description("The maximum number of sessions of one connection; 1,024 by default. One more closes the connection")
    int getMaxSessionsPerConnection();

    void setMaxSessionsPerConnection(int count);

    @Description("The maximum number of links of one session; 1,024 by default. One more closes the connection")
    int getMaxLinksPerSession();

    void setMaxLinksPerSession(int count);

    @Description("The maximum number of links of all connections, and also of their sessions; by default one per 32 KB"
            + " of heap, up to 100,000")
    int getMaxLinks();

    void setMaxLinks(int count);

    @Description("How long a client may be silent, or 0 for ever; 60 s by default. Half of it is announced to the"
            + " client, whose own idle timeout must be at least 100 ms")
    int getIdleTimeoutMillis();

    void setIdleTimeoutMillis(int millis);

    @Description("How long a client may take from connecting to sending its open frame; 10 s by default")
    int getHandshakeTimeoutMillis();

    void setHandshakeTimeoutMillis(int millis);

    @Description("How long an incoming message waits for memory before it is rejected; 10 s by default. It also bounds"
            + " the wait of a commit, or of a closing link, for the outcomes of its messages")
    int getMemoryWaitMillis();

    void setMemoryWaitMillis(int millis);

    @Description("The maximum number of open transactions of all connections; by default one per 32 KB of heap, up to"
            + " 100,000")
    int getMaxTransactions();

    void setMaxTransactions(int count);

    @Description("The maximum size of one transaction's messages, counting 128 bytes more for each; 64 MB by default."
            + " A larger transaction fails")
    int getMaxTransactionBytes();

    void setMaxTransactionBytes(int bytes);

    @Description("The maximum number of sends and acknowledgements in one transaction; 100,000 by default. A larger"
            + " transaction fails")
    int getMaxTransactionOperations();

    void setMaxTransactionOperations(int count);

    @Description("How long after its first send or acknowledgement a transaction is rolled back, or 0 for never. The"
            + " default of 30 minutes allows slow work on one message. A transaction without work never times out, because"
            + " Qpid JMS always keeps one open")
    int getTransactionTimeoutMillis();

    void setTransactionTimeoutMillis(int millis);

    @Description("How long a consumer that has detached without closing keeps its deliveries while it settles none; 10"
            + " s by default")
    int getDetachedLinkTimeoutMillis();

    void setDetachedLinkTimeoutMillis(int millis);

    @Description("The transactions rolled back for their age since the start")
    long getTransactionsTimedOut();

    @Description("The open transactions now")
    int getTransactionCount();

    @Description("The heap taken by the messages of open transactions")
    long getTransactionBytes();

    @Description("The connections now")
    int getConnectionCount();

    @Description("The sessions now")
    int getSessionCount();

    @Description("The open links, including those that anonymous relays keep to their addresses")
    int getLinkCount();

    @Description("The heap taken by incoming messages that are partial, or that wait for their store's answer")
    long getIncomingBytes();

    @Description("The messages passed to stores since the start")
    long getMessagesReceived();

    @Description("The messages sent to clients since the start")
    long getMessagesSent();

    @Description("The messages that the listener itself has rejected since the start")
    long getMessagesRejected();

    @Description("The messages since the start whose outcome is unknown: they may or may not have been kept")
    long getMessagesUnknown();

    @Description("The messages given up since the start without an outcome for their sender. Each reason is logged at"
            + " most once a minute")
    long getMessagesDropped();

    @Description("The dropped messages that were refused, and were sent settled or had lost their link")
    long getDroppedRefused();

    @Description("The dropped messages that no consumer of a routed address took, and that were sent settled or had"
            + " lost their link")
    long getDroppedUnconsumed();

    @Description("The dropped messages that were sent settled on a link that the node had closed")
    long getDroppedLinkClosed();

    @Description("The dropped messages that were waiting for a full store when their link ended, and could not be kept")
    long getDroppedAbandoned();

    @Description("The dropped messages that were committed for another node's temporary store, which did not take them")
    long getDroppedAfterCommit();

    @Description("The connections closed for a violation, a limit or a timeout since the start")
    long getConnectionsFailed();

    @Description("Why the listener last closed a connection or could not accept one; empty if that has not happened")
    String getLastFailure();
}
