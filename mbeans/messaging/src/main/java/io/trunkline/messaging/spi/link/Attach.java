package io.trunkline.messaging.spi.link;

import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.security.spi.Caller;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a new link asks for.
 *
 * @param address a name, and for a subscriber any options after a {@code ?}; the address space takes those off
 * @param subscription the named subscription to consume from, which is made if there is none
 */
public record Attach(
        String address,
        Wants wants,
        Caller caller,
        StartPosition start,
        Set<Option> options,
        @Nullable Selector selector,
        @Nullable Membership subscription) {
    /** The kind of store that the client expects. */
    public enum Wants {
        ANY,
        QUEUE,
        CHANNEL
    }

    /** How a link is served. */
    public enum Option {
        /** A queue's events are copied and not taken. */
        BROWSE,
        /** Nothing that the caller's own container has published. */
        NO_LOCAL,
        DELTA,
        CONFLATE,
        MARKER,
        /** For a publisher: nothing but a channel that has a key will do. */
        KEYED,
        /**
         * The subscriber does not know that it was cut off, so what it has missed must not pass in silence. Its
         * subscription must exist as it asks for it: none is created or replaced.
         */
        RESUMED,
        /** It was cut off for longer than events are kept for it. */
        LATE
    }

    /**
     * A subscription's identity on a node. A durable one and one that is not may have the same name.
     *
     * @param container empty for one that all clients share
     */
    public record SubscriptionName(String container, String name, boolean durable) {}

    /** A link's part in a subscription, which has one consumer at most unless it is {@code shared}. */
    public record Membership(SubscriptionName name, boolean shared) {}

    public static Attach to(String address, Wants wants, Caller caller) {
        return new Attach(address, wants, caller, StartPosition.UNSTATED, Set.of(), null, null);
    }

    public boolean has(Option option) {
        return options.contains(option);
    }

    public Attach withAddress(String other) {
        return new Attach(other, wants, caller, start, options, selector, subscription);
    }

    public Attach withStart(StartPosition position) {
        return new Attach(address, wants, caller, position, options, selector, subscription);
    }

    public Attach with(Option option) {
        Set<Option> more = EnumSet.of(option);
        more.addAll(options);
        return new Attach(address, wants, caller, start, more, selector, subscription);
    }

    public Attach withSelector(@Nullable Selector filter) {
        return new Attach(address, wants, caller, start, options, filter, subscription);
    }

    public Attach withSubscription(Membership membership) {
        return new Attach(address, wants, caller, start, options, selector, membership);
    }
}
