package io.trunkline.messaging.internal.link;

/**
 * What a new link asks for.
 *
 * @param address a name, and for a subscriber any options after a {@code ?}; the switchboard takes those off
 * @param browse whether a queue's events are to be copied and not taken
 * @param client says to an operator who this is
 */
public record Attach(String address, Wants wants, Start start, boolean browse, String client) {
    /** The kind of store that the client expects. */
    public enum Wants {
        ANY,
        QUEUE,
        CHANNEL
    }

    public static Attach to(String address, String client) {
        return new Attach(address, Wants.ANY, Start.UNSTATED, false, client);
    }
}
