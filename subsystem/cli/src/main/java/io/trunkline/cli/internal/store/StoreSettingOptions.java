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
            description = "transient, simple, reliable, persistent or mixed (default: mixed).")
    void type(String value) {
        given.put("type", value);
    }

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            description = "How long an event is kept, such as 10s or 7d; 0 for ever (default).")
    void ttl(String value) {
        given.put("ttl", value);
    }

    @Option(names = "--capacity", paramLabel = "N", description = "The most events kept; 0 for no limit (default).")
    void capacity(String value) {
        given.put("capacity", value);
    }

    @Option(
            names = "--max-bytes",
            paramLabel = "SIZE",
            description = "The most bytes kept, such as 500MB; 0 for no limit (default).")
    void maxBytes(String value) {
        given.put("maxBytes", value);
    }

    @Option(
            names = "--when-full",
            paramLabel = "POLICY",
            description = "drop-oldest (a channel's default), block (a queue's) or reject.")
    void whenFull(String value) {
        given.put("whenFull", value);
    }

    @Option(
            names = "--dead-store",
            paramLabel = "STORE",
            description = "An existing store that gets the events which end unconsumed, or none to drop them"
                    + " (default: a queue NAME/dead, made when first needed).")
    void deadStore(String value) {
        given.put("deadStore", value);
    }

    @Option(
            names = "--delivery-limit",
            paramLabel = "N",
            description = "The failed deliveries after which an event is given up, or 0 for none (default: 10).")
    void deliveryLimit(String value) {
        given.put("deliveryLimit", value);
    }

    @Option(
            names = "--redelivery-delay",
            paramLabel = "MIN[:MAX]",
            description =
                    "The wait before a failed event's third retry, which doubles up to MAX; 0 for none (default: 500ms:30s).")
    void redeliveryDelay(String value) {
        given.put("redeliveryDelay", value);
    }
}
