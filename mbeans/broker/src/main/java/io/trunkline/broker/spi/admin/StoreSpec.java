package io.trunkline.broker.spi.admin;

import static java.util.Objects.requireNonNullElse;

import io.trunkline.broker.spi.model.Keying;
import io.trunkline.broker.spi.model.RedeliveryDelay;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.Kind;
import io.trunkline.broker.spi.model.StoreSettings.StoreType;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The settings that a user has given for a store, in the units of {@link StoreSettings}. Those not given are null.
 *
 * @param placement chooses the {@link StoreAdmin} that creates the store, and is no setting of the store itself
 */
public record StoreSpec(
        @Nullable StoreType type,
        @Nullable Long ttlMillis,
        @Nullable Long capacity,
        @Nullable Long maxBytes,
        @Nullable WhenFull whenFull,
        @Nullable String deadStore,
        @Nullable Integer deliveryLimit,
        @Nullable RedeliveryDelay redeliveryDelay,
        @Nullable List<Keying.Key> keys,
        @Nullable Boolean merge,
        Placement placement) {
    public static StoreSpec ofTtlMillis(long millis) {
        return new StoreSpec(null, millis, null, null, null, null, null, null, null, null, Placement.UNSTATED);
    }

    public static StoreSpec ofCapacity(long events) {
        return new StoreSpec(null, null, events, null, null, null, null, null, null, null, Placement.UNSTATED);
    }

    /** For a new store that is to give up no event, and to name no dead-letter queue. */
    public StoreSpec withoutLimits() {
        return new StoreSpec(type, 0L, 0L, 0L, whenFull, "", 0, redeliveryDelay, keys, merge, placement);
    }

    public StoreSettings applyToDefaults(Kind kind, String name) {
        return applyTo(StoreSettings.defaults(name, kind, false));
    }

    /** Throws {@link IllegalArgumentException} if the result is no possible store. */
    public StoreSettings applyTo(StoreSettings old) {
        long nextTtlMillis = requireNonNullElse(ttlMillis, old.ttlMillis());
        long nextCapacity = requireNonNullElse(capacity, old.capacity());
        long nextMaxBytes = requireNonNullElse(maxBytes, old.maxBytes());
        // Whoever says what a store is to keep has made it their own, whether or not first use came before.
        boolean adopted = !old.isTemporary()
                && (type != null
                        || nextTtlMillis != old.ttlMillis()
                        || nextCapacity != old.capacity()
                        || nextMaxBytes != old.maxBytes());
        return new StoreSettings(
                old.name(),
                old.kind(),
                requireNonNullElse(type, old.type()),
                nextTtlMillis,
                nextCapacity,
                nextMaxBytes,
                requireNonNullElse(whenFull, old.whenFull()),
                requireNonNullElse(deadStore, old.deadStore()),
                requireNonNullElse(deliveryLimit, old.deliveryLimit()),
                requireNonNullElse(redeliveryDelay, old.redeliveryDelay()),
                old.autoCreated() && !adopted,
                keying(old),
                old.owner());
    }

    private Keying keying(StoreSettings old) {
        try {
            return new Keying(
                    requireNonNullElse(keys, old.keying().keys()),
                    requireNonNullElse(merge, old.keying().merge()));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(old.label() + ": " + e.getMessage(), e);
        }
    }
}
