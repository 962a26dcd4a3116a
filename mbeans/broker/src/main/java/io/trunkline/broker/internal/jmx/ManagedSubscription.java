package io.trunkline.broker.internal.jmx;

import io.trunkline.broker.StoreMXBean.SubscriptionInfo;
import io.trunkline.broker.SubscriptionMXBean;
import io.trunkline.broker.spi.admin.StoreAdmin;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import java.util.function.Supplier;
import javax.management.DynamicMBean;

/** A local or clustered subscription as its MBean. */
record ManagedSubscription(StoreAdmin admin, String channel, SubscriptionName name, Supplier<SubscriptionInfo> info)
        implements SubscriptionMXBean {
    static DynamicMBean mbean(StoreAdmin admin, String channel, SubscriptionName name) {
        Supplier<SubscriptionInfo> info = () -> admin.subscription(channel, name);
        return new SnapshotMBean<>(
                new ManagedSubscription(admin, channel, name, info),
                SubscriptionMXBean.class,
                attributes -> new ManagedSubscription(admin, channel, name, SnapshotMBean.readOnce(info)));
    }

    @Override
    public String getName() {
        return name.name();
    }

    @Override
    public String getClientId() {
        return name.container();
    }

    @Override
    public String getChannel() {
        return channel;
    }

    @Override
    public boolean isDurable() {
        return name.durable();
    }

    @Override
    public boolean isShared() {
        return info.get().shared();
    }

    @Override
    public String getSelector() {
        return info.get().selector();
    }

    @Override
    public boolean isNoLocal() {
        return info.get().noLocal();
    }

    @Override
    public long getBacklog() {
        return info.get().backlog();
    }

    @Override
    public int getConsumers() {
        return info.get().consumers();
    }

    @Override
    public void unsubscribe() {
        admin.unsubscribe(channel, name).ifPresent(refusal -> {
            throw new IllegalStateException(refusal.description());
        });
    }
}
