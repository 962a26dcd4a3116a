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
@Description("A channel, whose every subscriber gets each event, or a queue, of which one consumer does")
public interface StoreMXBean {
    /**
     * An attached consumer.
     *
     * @param backlog on a channel, the events that it has yet to get; on a queue, those that it holds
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
     * A stored event. Text is cut at 4,096 characters, and bytes that are no text are shown in hexadecimal.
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

    @Description("How long an event is kept, in milliseconds; 0 for no limit. A change applies to stored events too")
    long getTtlMillis();

    void setTtlMillis(long millis);

    @Description("The most events kept; 0 for no limit")
    long getCapacity();

    void setCapacity(long events);

    @Description("The most bytes that its events may have together; 0 for no limit")
    long getMaxBytes();

    @Description("The shortest and the longest wait of an event whose delivery has failed three times or more")
    String getRedeliveryDelay();

    @Description("What happens at the capacity: drop-oldest, block or reject")
    String getWhenFull();

    @Description("The store that gets events which end unconsumed, which is made when first needed; empty for none")
    String getDeadStore();

    @Description("The failed deliveries after which an event is given up; 0 for no limit")
    int getDeliveryLimit();

    @Description("Whether first use made it; such a channel keeps an event only while a subscriber needs it")
    boolean isAutoCreated();

    @Description("Whether the voters replicate it. Its counts are then the leader's, and begin with each leader")
    boolean isClustered();

    @Description("The node that runs a clustered store; empty for a local one, and while this node reaches no leader")
    String getLeader();

    @Description("A channel's keys with their depths, such as id:5,region:1; empty for none")
    String getKeys();

    @Description("Whether deltas are merged into their key's value")
    boolean isMerge();

    @Description("The values that have an event, of all its keys together")
    long getLiveKeys();

    @Description("A channel's durable and shared subscriptions, each of which is an MBean")
    int getSubscriptions();

    @Description("Each durable or shared subscription with its backlog")
    List<SubscriptionInfo> getSubscriptionDetails();

    @Description("The events stored, with those that consumers have not settled")
    long getDepth();

    @Description("The size of the stored events")
    long getStoredBytes();

    @Description("The heap that the stored events and their index take")
    long getMemoryBytes();

    @Description("The id of the oldest stored event; 0 if there is none")
    long getFirstEventId();

    @Description("The highest id that has been used")
    long getLastEventId();

    @Description("Events accepted")
    long getPublished();

    @Description("Messages rejected, because they broke a rule or the store or the disk was full")
    long getRefused();

    @Description("Messages that it recognised as sent before, and accepted without storing them again")
    long getRepeated();

    @Description("Deliveries to consumers, repeated ones included")
    long getDelivered();

    @Description("Events accepted per second, over two seconds")
    double getPublishRate();

    @Description("Deliveries per second, over two seconds")
    double getDeliveryRate();

    @Description("Events that ended unconsumed, by reason")
    Map<String, Long> getLostEvents();

    @Description("Events moved to the dead event store")
    long getDeadEventsStored();

    @Description("Dead events that stay here for now, because the dead event store cannot take them")
    long getDeadEventsWaiting();

    @Description("Events that ended unconsumed and went to no dead event store, by reason")
    Map<String, Long> getDroppedEvents();

    @Description("Durable messages that it accepted although its type keeps them in memory alone")
    long getDurableInMemory();

    @Description("Events that consumers gave up, and that were dropped because it has no dead event store")
    long getDeadEventsDropped();

    @Description("The publishers attached")
    int getPublishers();

    @Description("The consumers attached")
    int getConsumers();

    @Description("Each consumer with its credit and backlog, the largest backlog first")
    List<ConsumerInfo> getConsumerDetails();

    @Description("Why nothing is flowing, in plain words, as the operation diagnose says it")
    String getDiagnosis();

    @Description("Removes all events, and returns their number")
    long purge();

    @Description("Removes the events in a range of ids, and returns their number")
    long purge(@Description("The first id to remove") long firstId, @Description("The last id to remove") long lastId);

    @Description("Shows the oldest events that are not addressed to other users, and removes nothing")
    @ReadOnly
    @Secret
    List<EventInfo> peek(@Description("How many, up to 1000") int count);

    @Description("Shows the events after an id, and removes nothing")
    @ReadOnly
    @Secret
    List<EventInfo> peek(@Description("0 for the oldest") long afterId, @Description("How many, up to 1000") int count);

    @Description("Shows the newest event with a value of the channel's only key")
    @ReadOnly
    @Secret
    EventInfo value(@Description("The key's value") String value);

    @Description("Shows the newest event with a value of a key")
    @ReadOnly
    @Secret
    EventInfo value(@Description("The key's name") String key, @Description("Its value") String value);

    @Description("Removes the events with a value of the channel's only key, and returns whether there were any")
    boolean deleteKey(@Description("The key's value") String value);

    @Description("Removes the events with a value of a key, and returns whether there were any")
    boolean deleteKey(@Description("The key's name") String key, @Description("Its value") String value);

    @Description("Says in plain words why nothing is flowing")
    @ReadOnly
    String diagnose();
}
