package io.trunkline.broker.spi.model;

import io.trunkline.security.spi.Caller;
import java.time.Duration;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A store's definition.
 *
 * @param ttlMillis 0 for none
 * @param capacity in events; 0 for none
 * @param maxBytes of the events together; 0 for no bound
 * @param deadStore a store's name, empty for the default, or {@link #NO_DEAD_STORE}
 * @param deliveryLimit the failed deliveries after which a queue gives an event up; 0 for none
 * @param autoCreated whether first use made it
 * @param owner of a temporary store, the only user and container that may consume from it
 */
public record StoreSettings(
        String name,
        Kind kind,
        StoreType type,
        long ttlMillis,
        long capacity,
        long maxBytes,
        WhenFull whenFull,
        String deadStore,
        int deliveryLimit,
        RedeliveryDelay redeliveryDelay,
        boolean autoCreated,
        Keying keying,
        @Nullable String owner) {
    public static final int LONGEST_NAME = 255;
    public static final int DEFAULT_DELIVERY_LIMIT = 10;
    /** What a store's name is followed by in that of its default dead-letter queue. */
    public static final String DEAD_SUFFIX = "/dead";

    /** No store can have this name. */
    public static final String NO_DEAD_STORE = "?";

    private static final long LONGEST_TTL_MILLIS = Duration.ofDays(36_500).toMillis();

    /** Who gets an event. */
    public enum Kind {
        CHANNEL,
        QUEUE
    }

    /** Where events are kept. */
    public enum StoreType {
        TRANSIENT,
        SIMPLE,
        RELIABLE,
        PERSISTENT,
        MIXED
    }

    /** What happens at the capacity. */
    public enum WhenFull {
        DROP_OLDEST,
        BLOCK,
        REJECT
    }

    public StoreSettings {
        checkName(name);
        String label = word(kind) + " '" + name + "'";
        if (ttlMillis < 0 || ttlMillis > LONGEST_TTL_MILLIS) {
            throw new IllegalArgumentException(
                    "the TTL of " + label + " is " + ttlMillis + " ms; use up to 100 years, or 0 for none");
        }
        if (capacity < 0 || maxBytes < 0 || deliveryLimit < 0) {
            throw new IllegalArgumentException(
                    "the " + (capacity < 0 ? "capacity" : maxBytes < 0 ? "bound in bytes" : "delivery limit") + " of "
                            + label + " is negative; use 0 for none");
        }
        if (keying.isKeyed() && kind == Kind.QUEUE) {
            throw new IllegalArgumentException(label + " cannot have keys; use a channel");
        }
        if (keying.isKeyed() && type == StoreType.TRANSIENT) {
            throw new IllegalArgumentException(
                    label + " cannot have keys, since a transient channel keeps no values; choose another type");
        }
    }

    /** A dead-letter queue has no delivery limit, whether its own store or a client is the first to use it. */
    public static StoreSettings defaults(String name, Kind kind, boolean autoCreated) {
        WhenFull whenFull = kind == Kind.CHANNEL ? WhenFull.DROP_OLDEST : WhenFull.BLOCK;
        int limit = autoCreated && name.endsWith(DEAD_SUFFIX) ? 0 : DEFAULT_DELIVERY_LIMIT;
        return new StoreSettings(
                name,
                kind,
                StoreType.MIXED,
                0,
                0,
                0,
                whenFull,
                "",
                limit,
                RedeliveryDelay.DEFAULT,
                autoCreated,
                Keying.NONE,
                null);
    }

    /** One that is in memory alone, with its definition. */
    public static StoreSettings temporary(String name, Kind kind, Caller creator) {
        return new StoreSettings(
                name,
                kind,
                StoreType.SIMPLE,
                0,
                0,
                0,
                WhenFull.BLOCK,
                NO_DEAD_STORE,
                DEFAULT_DELIVERY_LIMIT,
                RedeliveryDelay.DEFAULT,
                true,
                Keying.NONE,
                ownerOf(creator));
    }

    /** A user's name has no comma. */
    public static String ownerOf(Caller caller) {
        return caller.user() + "," + caller.container();
    }

    private static void checkName(String name) {
        if (name.isEmpty() || name.length() > LONGEST_NAME + (name.endsWith(DEAD_SUFFIX) ? DEAD_SUFFIX.length() : 0)) {
            throw new IllegalArgumentException(
                    "a store's name has " + name.length() + " characters, and must have 1 to " + LONGEST_NAME);
        }
        if (name.codePoints().anyMatch(c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE)) {
            throw new IllegalArgumentException("a store's name has a control character or half a character; remove it");
        }
        if (name.contains("?")) {
            throw new IllegalArgumentException(
                    "store name '" + name + "' has a '?', which begins an address's options; choose a name without");
        }
        if (Arrays.stream(name.split("/", -1)).anyMatch(String::isBlank)) {
            throw new IllegalArgumentException("store name '" + name
                    + "' has an empty part; write it like 'folder/name', with no '/' at either end");
        }
    }

    /** A constant as users write it, such as {@code drop-oldest}. */
    public static String word(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Such as {@code queue 'orders'}. */
    public String label() {
        return word(kind) + " '" + name + "'";
    }

    public boolean isQueue() {
        return kind == Kind.QUEUE;
    }

    public boolean isTemporary() {
        return owner != null;
    }

    /** Whether an event stays only while a subscriber or a subscription needs it. */
    public boolean keepsOnDemand() {
        return type == StoreType.TRANSIENT || (autoCreated && kind == Kind.CHANNEL);
    }

    public boolean writesToDisk(boolean durable, boolean forDurableSubscription) {
        return (forDurableSubscription || !keepsOnDemand()) && keepsAcrossRestarts(durable);
    }

    /** Whether its type puts such a message on disk, if the message is kept at all. */
    public boolean keepsAcrossRestarts(boolean durable) {
        return type == StoreType.PERSISTENT || (type == StoreType.MIXED && durable);
    }

    /** Only such a store can be clustered. */
    public boolean mayBeOnDisk() {
        return type == StoreType.PERSISTENT || type == StoreType.MIXED;
    }

    /** Whether no id is used again after a restart. */
    public boolean leasesIds() {
        return type != StoreType.TRANSIENT && type != StoreType.SIMPLE;
    }

    /** The dead-letter queue that the operator has chosen. It also gets what the store's own retention removes. */
    public Optional<String> namedDeadStore() {
        return deadStore.isEmpty() || deadStore.equals(NO_DEAD_STORE) ? Optional.empty() : Optional.of(deadStore);
    }

    /** The named or the default one, which need not exist yet. */
    public Optional<String> effectiveDeadStore() {
        return deadStore.isEmpty() ? Optional.of(name + DEAD_SUFFIX) : namedDeadStore();
    }

    /** Whether first use made it, and nobody has changed it since. */
    public boolean isAsFirstUseMadeIt() {
        return equals(defaults(name, kind, true));
    }
}
