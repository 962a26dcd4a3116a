package io.trunkline.cli.internal.store;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The settings that {@code create} and {@code update} share. They are fields, because setters have no fixed order in the help. */
final class StoreSettingOptions {
    @Option(
            names = "--type",
            paramLabel = "TYPE",
            description = "Where the store keeps messages (default: mixed). 'persistent' keeps all on disk. 'mixed'"
                    + " keeps durable messages on disk, and others in memory. 'reliable' keeps all in memory."
                    + " 'simple' does the same, but its ids begin at 1 again after a restart. 'transient' only"
                    + " passes messages to the consumers that are attached.")
    private @Nullable String type;

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            description = "How long the store keeps a message, such as 10s or 7d (default: 0, no limit). A"
                    + " message's own time to live applies if it is shorter.")
    private @Nullable String ttl;

    @Option(
            names = "--capacity",
            paramLabel = "N",
            description = "The maximum number of messages, including those that consumers have not acknowledged yet"
                    + " (default: 0, no limit).")
    private @Nullable String capacity;

    @Option(
            names = "--max-bytes",
            paramLabel = "SIZE",
            description = "The maximum size of all messages together, such as 500MB (default: 0, no limit).")
    private @Nullable String maxBytes;

    @Option(
            names = "--when-full",
            paramLabel = "POLICY",
            description = "What a full store does with a new message. 'block' makes the publisher wait, and is the"
                    + " default for a queue. 'drop-oldest' removes the oldest message, and is the default for a"
                    + " channel. 'reject' rejects the new message.")
    private @Nullable String whenFull;

    @Option(
            names = "--dead-store",
            paramLabel = "STORE",
            description = "The dead-letter queue, which gets the messages that this store gives up. Name an"
                    + " existing store, or give 'none' to drop those messages (default: the queue NAME/dead,"
                    + " which is created when it is first needed).")
    private @Nullable String deadStore;

    @Option(
            names = "--delivery-limit",
            paramLabel = "N",
            description = "Give up a message after this many failed deliveries (default: 10). 0 means no limit.")
    private @Nullable String deliveryLimit;

    @Option(
            names = "--redelivery-delay",
            paramLabel = "MIN[:MAX]",
            description = "How long a failed message waits before it is delivered again (default: 500ms:30s). The"
                    + " first two retries do not wait. The third waits MIN, and each later one waits twice as"
                    + " long, up to MAX. 0 means no wait.")
    private @Nullable String redeliveryDelay;

    /** Those on the command line, by the names that {@link io.trunkline.broker.spi.admin.SettingsText} takes. */
    Map<String, String> given() {
        Map<String, String> given = new LinkedHashMap<>();
        given.put("type", type);
        given.put("ttl", ttl);
        given.put("capacity", capacity);
        given.put("maxBytes", maxBytes);
        given.put("whenFull", whenFull);
        given.put("deadStore", deadStore);
        given.put("deliveryLimit", deliveryLimit);
        given.put("redeliveryDelay", redeliveryDelay);
        given.values().removeIf(Objects::isNull);
        return given;
    }
}
