package io.trunkline.broker;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;
import io.trunkline.mux.jmx.Secret;
import java.util.List;
import java.util.Map;

/**
 * A store, as {@code trunkline:type=Channel,name=NAME} or {@code trunkline:type=Queue,name=NAME}. Counts begin at each
 * start. Figures that are read in one request come from one snapshot.
 */
@Description("A channel or queue. Counts begin at each start. Attributes that are read in one request come from one"
        + " snapshot, which for a clustered store costs one call to the leader")
public interface StoreMXBean {
    /**
     * An attached consumer.
     *
     * @param backlog on a channel, the messages that it has yet to get; on a queue, those that it holds
     */
    record ConsumerInfo(String client, long credit, long unsettled, long delivered, long backlog) {}

    /** A durable or shared subscription, with the attributes of its {@link SubscriptionMXBean}. */
    record SubscriptionInfo(
            String channel,
            String name,
            String clientId,
            boolean durable,
            boolean shared,
            String selector,
            boolean noLocal,
            long backlog,
            int consumers) {}

    /**
     * A stored message. Text is cut at 4,096 characters, and bytes that are no text are shown in hexadecimal.
     *
     * @param storedAt in ISO 8601
     */
    record EventInfo(
            long id,
            String storedAt,
            int bytes,
            int deliveryCount,
            String body,
            Map<String, String> properties,
            Map<String, String> annotations) {}

    @Description("The name, which is also the AMQP address")
    String getName();

    @Description("transient, simple, reliable, persistent or mixed")
    String getType();

    @Description("How long a message is kept, in milliseconds; 0 for no limit. The earliest of this, the message's own"
            + " time to live and its expiry time applies")
    long getTtlMillis();

    void setTtlMillis(long millis);

    @Description("The most messages kept, including those that consumers have not settled; 0 for no limit")
    long getCapacity();

    void setCapacity(long events);

    @Description("The most bytes that its messages may have together; 0 for no limit. A larger message is rejected")
    long getMaxBytes();

    @Description("The shortest and the longest wait before a retry; 0 for none. The first two retries come at once,"
            + " and then each wait doubles")
    String getRedeliveryDelay();

    @Description("What a full store does: drop-oldest removes its oldest message, block makes publishers wait, and"
            + " reject rejects the new message")
    String getWhenFull();

    @Description("The name of its dead-letter queue; empty for none")
    String getDeadStore();

    @Description("How many failed deliveries make a message a dead letter; 0 for no limit")
    int getDeliveryLimit();

    @Description("Whether first use made it; such a channel keeps a message only while a subscriber needs it")
    boolean isAutoCreated();

    @Description("Whether the voters replicate it. Its counts are then the leader's, and begin with each leader")
    boolean isClustered();

    @Description("The node that runs a clustered store; empty for a local one, and while this node reaches no leader")
    String getLeader();

    @Description("A channel's keys with their depths, such as id:5,region:1; empty for none")
    String getKeys();

    @Description("Whether deltas are merged into their key's value")
    boolean isMerge();

    @Description("How many key values have a message. Each takes about 110 bytes of memory, plus its text")
    long getLiveKeys();

    @Description("How many durable and shared subscriptions the channel has")
    int getSubscriptions();

    @Description("Each durable or shared subscription with its backlog")
    List<SubscriptionInfo> getSubscriptionDetails();

    @Description("The messages stored, including those that consumers have not settled")
    long getDepth();

    @Description("The size of the stored messages")
    long getStoredBytes();

    @Description("The heap that the stored messages and their index take")
    long getMemoryBytes();

    @Description("The id of the oldest stored message; 0 if there is none")
    long getFirstEventId();

    @Description("The highest id that has been used")
    long getLastEventId();

    @Description("Messages accepted")
    long getPublished();

    @Description("Messages rejected, because they broke a rule or the store or the disk was full")
    long getRefused();

    @Description("Duplicates, which it accepted without storing them again")
    long getRepeated();

    @Description("Deliveries to consumers, repeated ones included")
    long getDelivered();

    @Description("Messages accepted per second, over two seconds")
    double getPublishRate();

    @Description("Deliveries per second, over two seconds")
    double getDeliveryRate();

    @Description("Messages that ended unconsumed, by reason")
    Map<String, Long> getLostEvents();

    @Description("Messages moved to the dead-letter queue")
    long getDeadEventsStored();

    @Description("Dead letters that the dead-letter queue cannot take yet. They count towards the depth and the"
            + " capacity, and the move is tried every second")
    long getDeadEventsWaiting();

    @Description("Messages that ended unconsumed and went to no dead-letter queue, by reason. Each reason is logged"
            + " once a minute at most")
    Map<String, Long> getDroppedEvents();

    @Description("Durable messages that it accepted although its type keeps them only in memory")
    long getDurableInMemory();

    @Description("Messages that consumers gave up, and that were dropped because it has no dead-letter queue")
    long getDeadEventsDropped();

    @Description("The publishers attached")
    int getPublishers();

    @Description("The consumers attached")
    int getConsumers();

    @Description("Each consumer with its credit and backlog, the largest backlog first")
    List<ConsumerInfo> getConsumerDetails();

    @Description("Why nothing is flowing; the same text as diagnose returns")
    String getDiagnosis();

    @Description("Removes all messages, and returns their number")
    long purge();

    @Description("Removes the messages in a range of ids, and returns their number")
    long purge(@Description("The first id to remove") long firstId, @Description("The last id to remove") long lastId);

    @Description("Shows the oldest messages that are not addressed to other users, and removes nothing. It stops after"
            + " 16 MB or 1/8 of the memory budget, and fails after waiting 10 s for memory. Of a message over 1/32"
            + " of the heap it shows only the start of the body, and no properties that are as large")
    @ReadOnly
    @Secret
    List<EventInfo> peek(@Description("How many, up to 1000") int count);

    @Description("Shows the messages after an id, with the same limits")
    @ReadOnly
    @Secret
    List<EventInfo> peek(@Description("0 for the oldest") long afterId, @Description("How many, up to 1000") int count);

    @Description("Shows the newest message with a value of the channel's only key")
    @ReadOnly
    @Secret
    EventInfo value(@Description("The key's value") String value);

    @Description("Shows the newest message with a value of a key")
    @ReadOnly
    @Secret
    EventInfo value(@Description("The key's name") String key, @Description("Its value") String value);

    @Description("Removes the messages with a value of the channel's only key, and returns whether there were any")
    boolean deleteKey(@Description("The key's value") String value);

    @Description("Removes the messages with a value of a key, and returns whether there were any")
    boolean deleteKey(@Description("The key's name") String key, @Description("Its value") String value);

    @Description("Says in plain words why nothing is flowing")
    @ReadOnly
    String diagnose();
}
