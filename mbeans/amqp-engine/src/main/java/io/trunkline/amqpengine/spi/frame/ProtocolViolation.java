package io.trunkline.amqpengine.spi.frame;

import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.jspecify.annotations.Nullable;

/** The peer has broken the protocol or passed a limit, which ends its connection. */
public final class ProtocolViolation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String condition;
    private final @Nullable String field;

    public ProtocolViolation(Symbol condition, String description) {
        this(condition, description, null);
    }

    /** With the name of the field that is invalid. */
    public ProtocolViolation(Symbol condition, String description, @Nullable String field) {
        super(description, null, false, false);
        this.condition = condition.toString();
        this.field = field;
    }

    public @Nullable Map<Symbol, Object> info() {
        return field == null ? null : Map.of(Symbol.valueOf("invalid-field"), Symbol.valueOf(field));
    }

    public String condition() {
        return condition;
    }

    public String description() {
        return String.valueOf(getMessage());
    }
}
