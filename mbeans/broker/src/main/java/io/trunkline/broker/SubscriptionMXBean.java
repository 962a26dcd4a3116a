package io.trunkline.broker;

import io.trunkline.mux.jmx.Description;

/** A subscription, as {@code trunkline:type=Subscription,channel=C,name=N}, with {@code client=ID} and {@code durable=false} where those apply. */
@Description("A durable or shared subscription of a channel")
public interface SubscriptionMXBean {
    @Description("Its name")
    String getName();

    @Description("The client id that it belongs to; empty if all clients share it")
    String getClientId();

    @Description("The channel whose messages it gets")
    String getChannel();

    @Description("Whether it outlives its consumers and a restart")
    boolean isDurable();

    @Description("Whether it can have several consumers")
    boolean isShared();

    @Description("The selector; empty for none")
    String getSelector();

    @Description("Whether it leaves out what its own client id publishes")
    boolean isNoLocal();

    @Description("The messages that it has yet to consume, including unsettled ones. Each is stored once for the"
            + " channel, and costs the subscription about 20 bytes of heap")
    long getBacklog();

    @Description("The consumers attached")
    int getConsumers();

    @Description("Deletes it with its backlog; it must have no consumer")
    void unsubscribe();
}
