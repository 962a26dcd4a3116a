package io.trunkline.router;

import io.trunkline.mux.jmx.Description;
import javax.management.openmbean.CompositeData;

/** The router, as {@code trunkline:type=Router}. */
@Description("Resolves every link's address and forwards routed messages. It also sets the node's event-loop"
        + " threads and memory budget")
public interface RouterMBean extends RouterOperations {
    @Description("Applies Lanes and MemoryLimitBytes, and starts the core thread")
    void create();

    @Description("Stops the core thread")
    void destroy();

    @Description("The number of lanes, the event-loop threads that serve all connections and stores; one per processor"
            + " by default. A change applies at the next create")
    int getLanes();

    void setLanes(int count);

    @Description("The memory budget: the heap that messages and their indexes may take; half the heap by default. A"
            + " change applies at the next create")
    long getMemoryLimitBytes();

    void setMemoryLimitBytes(long bytes);

    @Description("The heap that messages and their indexes take now")
    long getMemoryUsedBytes();

    @Description("This router's name in the network, by default the node's; a change applies at the next create")
    String getRouterId();

    void setRouterId(String name);

    @Description(
            "The file that keeps addresses, link routes, listeners and connectors; empty keeps nothing. A change applies at the next create")
    String getConfigurationFile();

    void setConfigurationFile(String path);

    @Description("The routers that can be reached, this one included")
    String[] getRouters();

    @Description("Each connection between two routers that can be reached, as from, to and cost")
    CompositeData[] getEdges();

    @Description("The actions that the core thread has done, by group")
    String[] getActionCounts();

    @Description("The messages that this router has given up or has no outcome for, whether or not their sender was"
            + " told. Each copy of a multicast counts. Those that were sent settled may be lost")
    long getDroppedMessages();

    @Description("DroppedMessages by reason: no-consumer, no-route, no-memory, not-allowed (it had"
            + " trunkline_subjects), consumer-left, consumer-declined, connection-lost and link-ended. With the last"
            + " two, the message may have arrived")
    String[] getDropCounts();

    @Description("The stores, and the routed addresses that are in use")
    int getAddressCount();

    @Description("The actions that wait for the core thread")
    int getActionQueueDepth();

    @Description("The longest that the core thread has spent on one action, in microseconds")
    long getLongestStallMicros();
}
