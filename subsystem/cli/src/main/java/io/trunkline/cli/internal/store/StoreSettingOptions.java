package io.trunkline.cli.internal.store;

import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Option;

/** The settings that {@code create} and {@code update} share. */
final class StoreSettingOptions {
    private final Map<String, String> given = new LinkedHashMap<>();

    /** Those on the command line, by the names that {@link io.trunkline.broker.spi.admin.SettingsText} takes. */
    Map<String, String> given() {
        return new LinkedHashMap<>(given);
    }

    @Option(
            names = "--type",
            paramLabel = "TYPE",
            description = "Where the store keeps messages (default: mixed). 'persistent' keeps all on disk. 'mixed'"
                    + " keeps durable messages on disk, and others in memory. 'reliable' keeps all in memory."
                    + " 'simple' does the same, but its ids begin at 1 again after a restart. 'transient' only"
                    + " passes messages to the consumers that are attached.")
    void type(String value) {
        given.put("type", value);
    }

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            description = "How long the store keeps a message, such as 10s or 7d (default: 0, no limit). A"
                    + " message's own time to live applies if it is shorter.")
    void ttl(String value) {
        given.put("ttl", value);
    }

    @Option(
            names = "--capacity",
            paramLabel = "N",
            description = "The maximum number of messages, including those that consumers have not acknowledged yet"
                    + " (default: 0, no limit).")
    void capacity(String value) {
        given.put("capacity", value);
    }

    @Option(
            names = "--max-bytes",
            paramLabel = "SIZE",
            description = "The maximum size of all messages together, such as 500MB (default: 0, no limit).")
    void maxBytes(String value) {
        given.put("maxBytes", value);
    }

    @Option(
            names = "--when-full",
            paramLabel = "POLICY",
            description = "What a full store does with a new message. 'block' makes the publisher wait, and is the"
                    + " default for a queue. 'drop-oldest' removes the oldest message, and is the default for a"
                    + " channel. 'reject' rejects the new message.")
    void whenFull(String value) {
        given.put("whenFull", value);
    }

    @Option(
            names = "--dead-store",
            paramLabel = "STORE",
            description = "The dead-letter queue, which gets the messages that this store gives up. Name an"
                    + " existing store, or give 'none' to drop those messages (default: the queue NAME/dead,"
                    + " which is created when it is first needed).")
    void deadStore(String value) {
        given.put("deadStore", value);
    }

    @Option(
            names = "--delivery-limit",
            paramLabel = "N",
            description = "Give up a message after this many failed deliveries (default: 10). 0 means no limit.")
    void deliveryLimit(String value) {
        given.put("deliveryLimit", value);
    }

    @Option(
            names = "--redelivery-delay",
            paramLabel = "MIN[:MAX]",
            description = "How long a failed message waits before it is delivered again (default: 500ms:30s). The"
                    + " first two retries do not wait. The third waits MIN, and each later one waits twice as"
                    + " long, up to MAX. 0 means no wait.")
    void redeliveryDelay(String value) {
        given.put("redeliveryDelay", value);
    }
}
