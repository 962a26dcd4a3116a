package io.trunkline.amqp.internal.mapping;

import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** An attach or a message asks for something that cannot be given. */
public final class RefusalException extends Exception {
    private static final long serialVersionUID = 1L;

    private final String condition;

    public RefusalException(LinkError error) {
        super(error.description(), null, false, false);
        condition = error.condition();
    }

    public static RefusalException invalid(String description) {
        return new RefusalException(LinkError.invalid(description));
    }

    public static RefusalException unsupported(String feature) {
        return new RefusalException(notImplemented(feature + " are not supported"));
    }

    public static LinkError notImplemented(String description) {
        return new LinkError("amqp:not-implemented", description);
    }

    public static LinkError noBroker(String wish) {
        return LinkError.preconditionFailed(wish + " needs the broker, which is not running");
    }

    /** Of a future that has failed. */
    public static String reason(@Nullable Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return cause == null || cause.getMessage() == null ? String.valueOf(cause) : cause.getMessage();
    }

    public LinkError error() {
        return new LinkError(condition, String.valueOf(getMessage()));
    }
}
