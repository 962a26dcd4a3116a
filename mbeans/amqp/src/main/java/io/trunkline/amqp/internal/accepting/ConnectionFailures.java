package io.trunkline.amqp.internal.accepting;

import io.trunkline.amqp.internal.limits.ListenerCounters;
import io.trunkline.amqp.internal.tls.RefusalLog;
import io.trunkline.amqp.internal.tls.TlsFailure;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.lang.System.Logger.Level;

/** Counts and logs why the listener closes a connection. */
record ConnectionFailures(ListenerCounters counters, RefusalLog refusals, String peer, String host) {
    private static final System.Logger LOG = System.getLogger(ConnectionFailures.class.getName());

    void count(String reason) {
        String failure = peer + ": " + reason.replaceAll("\\p{Cc}", "?");
        counters.lastFailure = failure;
        counters.failed.increment();
        LOG.log(Level.DEBUG, "Closing the AMQP connection from {0}", failure);
    }

    void report(TlsFailure failure) {
        count(String.valueOf(failure.getMessage()));
        refusals.report(host, String.valueOf(failure.getMessage()));
    }

    /** Returns what to tell the client. */
    LinkError reportUnexpected(Throwable cause) {
        if (cause instanceof OutOfMemoryError) {
            LOG.log(Level.WARNING, "Closing the AMQP connection from {0}, which met {1}", peer, cause.toString());
            return LinkError.overLimit("the node has run out of memory; connect again later");
        }
        LOG.log(Level.ERROR, "Closing the AMQP connection from " + peer + " after an internal error", cause);
        return LinkError.internal("an internal error, which is in the node's log");
    }
}
