package io.trunkline.broker;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.broker.internal.placement.AllStores;
import io.trunkline.broker.spi.admin.SettingsText;
import io.trunkline.broker.spi.admin.StoreSpec;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** What {@link ChannelDefinition} and {@link QueueDefinition} share. Neither ever deletes its store. */
public abstract sealed class StoreDefinition extends DescribedMBean implements StoreDefinitionMBean
        permits ChannelDefinition, QueueDefinition {
    private final Broker broker;
    private final Kind kind;
    private volatile String name = "";
    /** The attributes that have been set, by the names that {@link SettingsText} takes. */
    private final Map<String, Object> given = new ConcurrentHashMap<>();

    private volatile boolean clustered;

    StoreDefinition(Broker broker, Kind kind) {
        super(StoreDefinitionMBean.class);
        this.broker = broker;
        this.kind = kind;
    }

    @Override
    public ObjectName preRegister(MBeanServer server, ObjectName own) throws Exception {
        String key = Objects.requireNonNullElse(own.getKeyProperty("name"), "");
        String ownType = Objects.requireNonNullElse(own.getKeyProperty("type"), "");
        if (own.getDomain().equals("trunkline") && (ownType.equals("Queue") || ownType.equals("Channel"))) {
            throw new IllegalArgumentException(
                    "names like this are kept for the stores' own MBeans; name the definition" + " trunkline:type="
                            + getClass().getSimpleName() + ",name=" + key);
        }
        if (name.isEmpty()) {
            name = ObjectNames.key(own, "name");
        }
        return super.preRegister(server, own);
    }

    /**
     * A dead-letter queue may be defined later in the same batch, all of whose creates come before any start. Until then
     * a new store has no limits, so that nothing is dropped which should have gone there.
     */
    @Override
    public void create() {
        StoreSpec spec = spec();
        StoreSettings settings = spec.applyToDefaults(kind, name);
        StoreSettings unlimited = spec.withoutLimits().applyToDefaults(kind, name);
        AllStores stores = broker.stores();
        broker.declarations().prepare(settings, spec.placement(), admin -> {
            if (settings.namedDeadStore().isEmpty()) {
                admin.define(settings);
            } else {
                admin.ensure(stores.find(settings.deadStore()).isPresent() ? settings : unlimited);
            }
        });
    }

    @Override
    public void start() {
        StoreSpec spec = spec();
        clustered = broker.declarations().define(spec.applyToDefaults(kind, name), spec.placement());
    }

    private StoreSpec spec() {
        if (name.isEmpty()) {
            throw new IllegalArgumentException("the " + StoreSettings.word(kind)
                    + " has no name; set the attribute Name, or give the MBean's name a key 'name'");
        }
        return SettingsText.forCreate(kind, name, given);
    }

    private String text(String setting) {
        return (String) given.getOrDefault(setting, "");
    }

    private void give(String setting, @Nullable Object value) {
        given.put(setting, Objects.requireNonNullElse(value, ""));
    }

    @Override
    public String getName() {
        return name;
    }

    @Override
    public void setName(String name) {
        this.name = name;
    }

    @Override
    public String getType() {
        return text("type");
    }

    @Override
    public void setType(String type) {
        give("type", type);
    }

    @Override
    public String getTtl() {
        return text("ttl");
    }

    @Override
    public void setTtl(String ttl) {
        give("ttl", ttl);
    }

    @Override
    public long getCapacity() {
        return (long) given.getOrDefault("capacity", 0L);
    }

    @Override
    public void setCapacity(long capacity) {
        give("capacity", capacity);
    }

    @Override
    public String getMaxBytes() {
        return text("maxBytes");
    }

    @Override
    public void setMaxBytes(String maxBytes) {
        give("maxBytes", maxBytes);
    }

    @Override
    public String getRedeliveryDelay() {
        return text("redeliveryDelay");
    }

    @Override
    public void setRedeliveryDelay(String redeliveryDelay) {
        give("redeliveryDelay", redeliveryDelay);
    }

    @Override
    public String getWhenFull() {
        return text("whenFull");
    }

    @Override
    public void setWhenFull(String whenFull) {
        give("whenFull", whenFull);
    }

    @Override
    public String getDeadStore() {
        return text("deadStore");
    }

    @Override
    public void setDeadStore(String deadStore) {
        give("deadStore", deadStore);
    }

    @Override
    public int getDeliveryLimit() {
        return (int) given.getOrDefault("deliveryLimit", StoreSettings.DEFAULT_DELIVERY_LIMIT);
    }

    @Override
    public void setDeliveryLimit(int deliveryLimit) {
        give("deliveryLimit", deliveryLimit);
    }

    @Override
    public String getKeys() {
        return text("keys");
    }

    @Override
    public void setKeys(String keys) {
        give("keys", keys);
    }

    @Override
    public boolean isMerge() {
        return (boolean) given.getOrDefault("merge", false);
    }

    @Override
    public void setMerge(boolean merge) {
        give("merge", merge);
    }

    @Override
    public boolean isClustered() {
        return clustered;
    }

    @Override
    public void setClustered(boolean clustered) {
        this.clustered = clustered;
        give(SettingsText.CLUSTERED, clustered);
    }
}
