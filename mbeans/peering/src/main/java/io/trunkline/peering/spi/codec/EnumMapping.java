package io.trunkline.peering.spi.codec;

import com.google.protobuf.Internal.EnumLite;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/** Pairs the constants of a Java enum with those of a protobuf enum, so that neither their names nor their order are sent. */
public final class EnumMapping<J extends Enum<J>, P extends EnumLite> {
    private final Class<J> type;
    private final Function<J, P> toProto;
    private final Map<P, J> fromProto = new HashMap<>();

    /** Pass a switch without a default, so that the compiler asks for each new constant. */
    public EnumMapping(Class<J> type, Function<J, P> toProto) {
        this.type = type;
        this.toProto = toProto;
        for (J constant : type.getEnumConstants()) {
            fromProto.put(toProto.apply(constant), constant);
        }
    }

    public P toProto(J constant) {
        return toProto.apply(constant);
    }

    /** Throws {@link IllegalArgumentException} if the sender gave no value, or one that this version does not have. */
    public J fromProto(P value) {
        J constant = fromProto.get(value);
        if (constant == null) {
            throw new IllegalArgumentException("a value of " + type.getName() + " is missing or unknown");
        }
        return constant;
    }
}
