package io.trunkline.broker;

import io.trunkline.broker.StoreMXBean.EventInfo;
import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;
import io.trunkline.mux.jmx.Secret;
import java.util.List;

/** What a console needs of all stores together, as {@code trunkline:type=Stores}. */
@Description("Lists, changes, publishes to and watches any channel or queue, by its name")
public interface StoresMXBean {
    /** The ObjectName under which a running broker registers it. */
    String NAME = "trunkline:type=Stores";

    /**
     * One line of a listing.
     *
     * @param kind {@code channel} or {@code queue}
     * @param problem why its figures are missing; empty if they are not
     */
    record StoreRow(
            String name,
            String kind,
            String type,
            boolean clustered,
            String keys,
            long capacity,
            long depth,
            long storedBytes,
            double publishRate,
            double deliveryRate,
            int consumers,
            String problem) {}

    /**
     * A part of a listing.
     *
     * @param total the stores that match, in all parts
     */
    record StorePage(int total, List<StoreRow> stores) {}

    /**
     * A folder.
     *
     * @param stores those in it and in the folders below it
     * @param parent whether there are folders below it
     */
    record FolderInfo(String path, int stores, boolean parent) {}

    /**
     * The messages that came since the last call.
     *
     * @param position to be passed to the next call
     * @param missed messages that came and could not be kept until this call
     */
    record Snooped(long position, long missed, List<EventInfo> events) {}

    @Description("How many channels and queues there are")
    int getCount();

    @Description("Lists a part of the stores in and below a folder, with their figures")
    @ReadOnly
    StorePage list(
            @Description("The folder; empty for all") String folder,
            @Description("Text that the name must contain, in either case; empty for any") String filter,
            @Description("name, or the highest first: depth, bytes, publish-rate, delivery-rate or consumers")
                    String order,
            @Description("How many to skip") int offset,
            @Description("How many to return, up to 1000") int count);

    @Description("Lists the first folders directly below a folder, by name")
    @ReadOnly
    List<FolderInfo> folders(
            @Description("The folder; empty for the top") String folder,
            @Description("How many to return, up to 1000") int count);

    @Description(
            "Changes a store's limits, and leaves it its type, keys and messages; an empty string chooses the default")
    void update(
            @Description("The store's name") String name,
            @Description("How long a message is kept, such as 10s; by default for ever") String ttl,
            @Description("The most messages kept; 0 for no limit") long capacity,
            @Description("drop-oldest, block or reject") String whenFull,
            @Description("The dead-letter queue, or none; by default NAME/dead") String deadStore,
            @Description("Failed deliveries that make a dead letter; 0 for no limit") int deliveryLimit);

    // Jolokia's callers must spell out the signature of an overloaded operation, so this one has a name of its own.
    @Description("Changes the settings that are given, and no others")
    void change(
            @Description("The store's name") String name,
            @Description(
                            "Each as name=value: type, ttl, capacity, maxBytes, whenFull, deadStore, deliveryLimit or redeliveryDelay; an empty value chooses the default")
                    String[] settings);

    @Description("Creates a store with the settings that are given, and the defaults for the others")
    void create(
            @Description("channel or queue") String kind,
            @Description("Its name, with / between folders") String name,
            @Description("Each as name=value: those of change, and keys, merge and clustered") String[] settings);

    @Description("Publishes one message as the node itself, and returns its id once it is accepted")
    long publish(
            @Description("The store's name") String name,
            @Secret @Description("The body, as text; empty for none") String body,
            @Secret @Description("Each as name=text, or as name:TYPE=value with boolean, int, long, double or string")
                    String[] properties,
            @Description("Whether a mixed store keeps it on disk") boolean durable);

    @Description("Returns the messages stored since the last call, and consumes none. Watching ends 10 s after the"
            + " last call")
    @ReadOnly
    @Secret
    Snooped snoop(
            @Description("The store's name") String name,
            @Description("-1 to begin, and then the position that the last call returned") long position);
}
