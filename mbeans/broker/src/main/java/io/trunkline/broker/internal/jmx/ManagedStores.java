package io.trunkline.broker.internal.jmx;

import io.trunkline.broker.EventStore;
import io.trunkline.broker.PublishOptions;
import io.trunkline.broker.StoresMXBean;
import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.runtime.Answers;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** All the stores of a running broker as one MBean. A console may pass null for a field that was left empty. */
public final class ManagedStores implements StoresMXBean {
    private static final PublishOptions BRIEF = PublishOptions.DEFAULT.withPatience(Duration.ofSeconds(2));

    private final AllStores stores;
    private final Function<StoreSettings, EventStore> handles;
    private final StoreListing listing;

    public ManagedStores(AllStores stores, Function<StoreSettings, EventStore> handles) {
        this.stores = stores;
        this.handles = handles;
        listing = new StoreListing(stores);
    }

    private static String text(@Nullable String given) {
        return given == null ? "" : given;
    }

    private StoreSettings store(@Nullable String name) {
        return stores.find(text(name))
                .orElseThrow(() -> new IllegalArgumentException("there is no store '" + name + "'; create it first"));
    }

    @Override
    public int getCount() {
        return (int) listing.names("").count();
    }

    @Override
    public StorePage list(String folder, String filter, String order, int offset, int count) {
        return listing.page(text(folder), text(filter), text(order), offset, count);
    }

    @Override
    public List<FolderInfo> folders(String folder, int count) {
        return listing.folders(text(folder), count);
    }

    /** A form that sends back the dead-letter queue as it was shown does not mean to change it. */
    @Override
    public void update(String name, String ttl, long capacity, String whenFull, String deadStore, int deliveryLimit) {
        Map<String, String> given = new HashMap<>(Map.of(
                "ttl",
                text(ttl),
                "capacity",
                Long.toString(capacity),
                "whenFull",
                text(whenFull),
                "deliveryLimit",
                Integer.toString(deliveryLimit)));
        if (!store(name).effectiveDeadStore().orElse("").equals(text(deadStore))) {
            given.put("deadStore", text(deadStore));
        }
        update(name, given);
    }

    @Override
    public void change(String name, String[] settings) {
        update(name, pairs(settings));
    }

    private void update(String name, Map<String, String> given) {
        StoreSettings store = store(name);
        stores.update(store, SettingsText.forUpdate(store, given));
    }

    @Override
    public void create(String kind, String name, String[] settings) {
        Kind chosen = SettingsText.kind(text(kind));
        stores.create(chosen, text(name), SettingsText.forCreate(chosen, text(name), pairs(settings)));
    }

    private static Map<String, String> pairs(String @Nullable [] settings) {
        Map<String, String> given = new HashMap<>();
        for (String setting : settings == null ? new String[0] : settings) {
            String[] parts = text(setting).split("=", 2);
            if (parts.length < 2 || given.put(parts[0].strip(), parts[1]) != null) {
                throw new IllegalArgumentException(
                        "the setting '" + setting + "' is refused; give each once, like ttl=10s");
            }
        }
        return given;
    }

    @Override
    public long publish(String name, String body, String[] properties, boolean durable) {
        Map<String, Object> values = PropertyText.parse(properties);
        try (EventStore handle = handles.apply(store(name))) {
            return Answers.await(
                    handle.publish(text(body).isEmpty() ? null : body, values, BRIEF.withDurable(durable)));
        }
    }

    @Override
    public Snooped snoop(String name, long position) {
        return stores.admin(store(name).name()).snoop(name, position);
    }
}
