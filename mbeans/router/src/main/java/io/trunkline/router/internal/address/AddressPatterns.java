package io.trunkline.router.internal.address;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The patterns that make addresses routed, each with its treatment. */
public final class AddressPatterns {
    private final PatternTree<Treatment> tree = new PatternTree<>();
    private final Map<String, Treatment> configured = new HashMap<>();
    private long version;

    /** Without a treatment, the pattern goes. */
    public void configure(String pattern, @Nullable Treatment treatment) {
        version++;
        if (treatment == null) {
            tree.remove(pattern);
            configured.remove(pattern);
        } else {
            tree.put(pattern, treatment);
            configured.put(pattern, treatment);
        }
    }

    /** Rises with each change. */
    public long version() {
        return version;
    }

    /** Null if the address is not routed. */
    public @Nullable Treatment treatmentOf(String address) {
        return switch (AddressSyntax.classOf(address)) {
            case AREA -> Treatment.MULTICAST;
            case LOCAL -> Objects.requireNonNullElse(tree.match(address), Treatment.BALANCED);
            default -> tree.match(address);
        };
    }

    public void forEach(BiConsumer<String, Treatment> action) {
        configured.forEach(action);
    }
}
