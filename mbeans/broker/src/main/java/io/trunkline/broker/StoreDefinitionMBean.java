package io.trunkline.broker;

import io.trunkline.mux.jmx.Description;

/** A store's settings, as a descriptor gives them. */
@Description("Gives a store its settings at each start; the store and its messages outlive this MBean. Its ObjectName"
        + " cannot be trunkline:type=Queue or trunkline:type=Channel, which the stores use")
public interface StoreDefinitionMBean {
    @Description("Creates the store if there is none")
    void create();

    @Description("Gives the store these settings")
    void start();

    @Description("The store's name; by default the key 'name' of this MBean's own name")
    String getName();

    void setName(String name);

    @Description("transient, simple, reliable, persistent or mixed (the default). It can change only if the stored"
            + " messages are already where the new type keeps them")
    String getType();

    void setType(String type);

    @Description("How long a message is kept, such as 10s; by default for ever")
    String getTtl();

    void setTtl(String ttl);

    @Description("The most messages kept; 0 for no limit")
    long getCapacity();

    void setCapacity(long events);

    @Description("The most bytes that its messages may have together, such as 500MB; by default no limit")
    String getMaxBytes();

    void setMaxBytes(String maxBytes);

    @Description("The shortest and the longest wait before a retry; by default 500ms:30s, and 0 for none")
    String getRedeliveryDelay();

    void setRedeliveryDelay(String redeliveryDelay);

    @Description("drop-oldest (a channel's default), block (a queue's) or reject")
    String getWhenFull();

    void setWhenFull(String policy);

    @Description("The dead-letter queue, or none; by default NAME/dead. A store that you name must exist or be defined"
            + " in the same file. Otherwise the deployment fails, and a store that it has just created stays without"
            + " limits")
    String getDeadStore();

    void setDeadStore(String name);

    @Description("How many failed deliveries make a message a dead letter; 10 by default, and 0 for no limit")
    int getDeliveryLimit();

    void setDeliveryLimit(int failures);

    @Description("A channel's keys, each with a depth if that is not 1, such as id:5,region; empty for none")
    String getKeys();

    void setKeys(String keys);

    @Description("Whether a channel merges deltas, which needs exactly one key of depth 1")
    boolean isMerge();

    void setMerge(boolean merge);

    @Description("Whether the voters replicate the store. If this is not set, an existing store stays as it is, and a"
            + " new one is clustered on a node with voters, if its type and its dead-letter queue allow that. Without"
            + " a leader, a clustered store is defined later, and a failure is then only logged")
    boolean isClustered();

    void setClustered(boolean clustered);
}
