package io.trunkline.broker.spi.admin;

import io.trunkline.broker.StoreMXBean.EventInfo;
import io.trunkline.broker.StoreMXBean.SubscriptionInfo;
import io.trunkline.broker.StoresMXBean.Snooped;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import io.trunkline.messaging.spi.link.Subscriber.Delivery;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What operators and applications do with the stores of one catalog: the node's local one, or the leader's. Each method
 * blocks, and is one trip to the leader. A caller's mistake is an {@link IllegalArgumentException}. Any other refusal is
 * an {@link IllegalStateException}, whose cause is an {@link java.io.IOException} if the outcome is unknown.
 */
public interface StoreAdmin {
    /** The settings that are not given are the defaults. */
    void create(Kind kind, String name, StoreSpec spec);

    /** Changes the settings that are given, and no others. */
    void update(String name, StoreSpec spec);

    /** Creates the store, and leaves an existing one of this name as it is. */
    void ensure(StoreSettings settings);

    /** Creates the store, or gives an existing one these settings and leaves it its events. */
    void define(StoreSettings settings);

    void delete(Kind kind, String name);

    /** Returns the number of events removed. */
    long purge(String name, long firstId, long lastId);

    /** Returns whether the value had any event. An empty {@code key} stands for the channel's only one. */
    boolean deleteKey(String channel, String key, String value);

    /** Returns why the subscription stays. */
    Optional<LinkError> unsubscribe(String channel, SubscriptionName name);

    /** Only a {@code detailed} one has the diagnosis and the subscriptions, which cost more than the figures. */
    StoreSnapshot snapshot(String name, boolean detailed);

    /** By name, of those that there are. */
    Map<String, StoreFigures> figuresOf(List<String> names);

    SubscriptionInfo subscription(String channel, SubscriptionName name);

    /** Those of all channels. */
    List<SubscriptionInfo> subscriptions();

    /** A user's first events after an id, whole. */
    List<Delivery> peek(String name, String user, long afterId, int count);

    /** The same for an operator. The store's own node cuts them short, so that large ones need not travel. */
    List<EventInfo> peekAsText(String name, long afterId, int count);

    /** The newest event with a value of a key. */
    EventInfo value(String channel, String key, String value);

    Snooped snoop(String name, long position);
}
