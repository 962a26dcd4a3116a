package io.trunkline.broker;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;
import java.io.IOException;

/** The broker, as {@code trunkline:type=Broker}. */
@Description("Keeps this node's channels and queues, and reaches the clustered ones. With voters, a new store is"
        + " clustered if its type allows, unless the operation says otherwise")
public interface BrokerMBean {
    @Description("Opens the journal and loads the stores")
    void create() throws IOException;

    @Description("Lets first use create stores")
    void start();

    @Description("Ends the creation of stores by first use")
    void stop();

    @Description("Closes every link, the stores and the journal; what is on disk stays")
    void destroy() throws IOException;

    @Description("The directory whose folder 'journal' holds the stores; a change applies at the next create")
    String getDataDirectory();

    void setDataDirectory(String directory);

    @Description("Whether a link to an unknown address creates a store; true by default. While it is false, unused"
            + " stores are not deleted either")
    boolean isAutoCreate();

    void setAutoCreate(boolean enabled);

    @Description("The names of the channels")
    String[] getChannelNames();

    @Description("The names of the queues")
    String[] getQueueNames();

    @Description("How many local stores each other node of the cluster has, and whether that node is away")
    String[] getStoresOnOtherNodes();

    @Description("The local stores whose name another node has too; those are separate stores")
    String[] getNameClashes();

    @Description("Says which other node has a store; empty if none has, or if it is clustered or this node's")
    @ReadOnly
    String whereIs(@Description("The store's name") String name);

    @Description(
            "Frees the names of the stores of a node that is gone for good, on all running nodes; returns their number")
    int forgetNode(@Description("The node's name") String node);

    @Description("Why messages for the disk are rejected; empty while they are not")
    String getJournalProblem();

    @Description("Why the journal's writes fail or hang; empty while they work, as they do on a nearly full disk")
    String getJournalFailure();

    @Description("The size of the journal's files")
    long getJournalFileBytes();

    @Description("The part of the journal's files that is still needed")
    long getJournalLiveBytes();

    @Description("How often the journal has been synced")
    long getJournalSyncs();

    @Description("Creates a channel of type mixed that keeps its messages until they are purged")
    void createChannel(@Description("Its name, with / between folders") String name);

    @Description("Creates a channel; an empty string chooses the default")
    void createChannel(
            @Description("Its name, with / between folders") String name,
            @Description("transient, simple, reliable, persistent or mixed (the default)") String type,
            @Description("How long a message is kept, such as 10s; by default for ever") String ttl,
            @Description("The most messages kept; 0 for no limit") long capacity,
            @Description("drop-oldest (the default), block or reject") String whenFull,
            @Description("The dead-letter queue, or none; by default NAME/dead") String deadStore);

    @Description("Creates a channel that keeps the newest messages of each key; an empty string chooses the default")
    void createChannel(
            @Description("Its name, with / between folders") String name,
            @Description("simple, reliable, persistent or mixed (the default)") String type,
            @Description("How long a message is kept, such as 10s; by default for ever") String ttl,
            @Description("The most messages kept; 0 for no limit") long capacity,
            @Description("drop-oldest (the default), block or reject") String whenFull,
            @Description("The dead-letter queue, or none; by default NAME/dead") String deadStore,
            @Description("Application properties, each with a depth if that is not 1, such as id:5,region") String keys,
            @Description("Whether deltas are merged, which needs exactly one key of depth 1") boolean merge);

    @Description("Creates a channel, local or clustered; an empty string chooses the default")
    void createChannel(
            @Description("Its name, with / between folders") String name,
            @Description("simple, reliable, persistent or mixed (the default)") String type,
            @Description("How long a message is kept, such as 10s; by default for ever") String ttl,
            @Description("The most messages kept; 0 for no limit") long capacity,
            @Description("drop-oldest (the default), block or reject") String whenFull,
            @Description("The dead-letter queue, or none; by default NAME/dead") String deadStore,
            @Description("Application properties, each with a depth if that is not 1, such as id:5,region") String keys,
            @Description("Whether deltas are merged, which needs exactly one key of depth 1") boolean merge,
            @Description("Whether the voters replicate it, which needs the type persistent or mixed")
                    boolean clustered);

    @Description("Creates a queue of type mixed with no capacity or TTL")
    void createQueue(@Description("Its name, with / between folders") String name);

    @Description("Creates a queue; an empty string chooses the default")
    void createQueue(
            @Description("Its name, with / between folders") String name,
            @Description("transient, simple, reliable, persistent or mixed (the default)") String type,
            @Description("How long a message is kept, such as 10s; by default for ever") String ttl,
            @Description("The most messages kept; 0 for no limit") long capacity,
            @Description("block (the default), drop-oldest or reject") String whenFull,
            @Description("The dead-letter queue, or none; by default NAME/dead") String deadStore,
            @Description("Failed deliveries that make a dead letter, usually 10; 0 for no limit") int deliveryLimit);

    @Description("Creates a queue, local or clustered; an empty string chooses the default")
    void createQueue(
            @Description("Its name, with / between folders") String name,
            @Description("transient, simple, reliable, persistent or mixed (the default)") String type,
            @Description("How long a message is kept, such as 10s; by default for ever") String ttl,
            @Description("The most messages kept; 0 for no limit") long capacity,
            @Description("block (the default), drop-oldest or reject") String whenFull,
            @Description("The dead-letter queue, or none; by default NAME/dead") String deadStore,
            @Description("Failed deliveries that make a dead letter, usually 10; 0 for no limit") int deliveryLimit,
            @Description("Whether the voters replicate it, which needs the type persistent or mixed")
                    boolean clustered);

    @Description("Deletes a channel with its messages, and closes its links")
    void deleteChannel(@Description("Its name") String name);

    @Description("Deletes a queue with its messages, and closes its links")
    void deleteQueue(@Description("Its name") String name);

    @Description(
            "Copies the local definitions and the messages on disk while the broker runs; a node can start from the copy")
    void backup(@Description("A new or empty directory on this node, which becomes a data directory") String directory)
            throws IOException;
}
