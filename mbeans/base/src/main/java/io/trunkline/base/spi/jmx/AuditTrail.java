package io.trunkline.base.spi.jmx;

import java.util.Map;
import java.util.function.Consumer;

/** Takes the changes that clients make over AMQP to the node's audit log. Outside a node they go nowhere. */
public final class AuditTrail {
    /** A change that has been made. No part of it holds a secret. */
    public record Change(String user, String host, String target, String action, Map<String, String> arguments) {}

    private static volatile Consumer<Change> sink = change -> {};

    private AuditTrail() {}

    public static void sendTo(Consumer<Change> newSink) {
        sink = newSink;
    }

    /** Writes to a file, so it is not for a lane. */
    public static void record(String user, String host, String target, String action, Map<String, String> arguments) {
        sink.accept(new Change(user, host, target, action, arguments));
    }
}
