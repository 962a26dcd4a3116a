package io.trunkline.amqp.internal;

import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Map;
import org.apache.qpid.protonj2.types.Symbol;
import org.jspecify.annotations.Nullable;

/** A client has broken the protocol or passed a limit, which ends its connection. */
final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final String condition;
    private final @Nullable String field;

    Violation(Symbol condition, String description) {
        this(condition, description, null);
    }

    /** With the name of the field that is invalid. */
    Violation(Symbol condition, String description, @Nullable String field) {
        super(description, null, false, false);
        this.condition = condition.toString();
        this.field = field;
    }

    @Nullable
    Map<Symbol, Object> info() {
        return field == null ? null : Map.of(Symbol.valueOf("invalid-field"), Symbol.valueOf(field));
    }

    LinkError error() {
        return new LinkError(condition, String.valueOf(getMessage()));
    }
}
