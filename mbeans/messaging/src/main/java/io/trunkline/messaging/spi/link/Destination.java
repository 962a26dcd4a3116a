package io.trunkline.messaging.spi.link;

/** What an address stands for. */
public interface Destination {
    /** Answers the client with {@code attached} or {@link Client#closed}. */
    void attach(Attach request, Client client);
}
