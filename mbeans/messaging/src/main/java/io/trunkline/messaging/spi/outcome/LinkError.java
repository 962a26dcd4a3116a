package io.trunkline.messaging.spi.outcome;

import org.jspecify.annotations.Nullable;

/** Why a link or a message is refused. The condition is one of AMQP's. */
public record LinkError(String condition, String description) {
    /** From a settlement's reason, which is a condition, and perhaps a colon, a space and a description. */
    public static LinkError ofReason(@Nullable String reason) {
        if (reason == null) {
            return notAllowed("the consumer rejected the message");
        }
        String[] parts = reason.split(": ", 2);
        return parts[0].matches("[!-~]+")
                ? new LinkError(parts[0], parts.length > 1 ? parts[1] : "")
                : notAllowed(reason);
    }

    /** The reverse of {@link #ofReason}. */
    public String asReason() {
        return condition + ": " + description;
    }

    public boolean isDeleted() {
        return condition.equals("amqp:resource-deleted");
    }

    public static LinkError notFound(String description) {
        return new LinkError("amqp:not-found", description);
    }

    public static LinkError invalid(String description) {
        return new LinkError("amqp:invalid-field", description);
    }

    public static LinkError overLimit(String description) {
        return new LinkError("amqp:resource-limit-exceeded", description);
    }

    public static LinkError unauthorized(String description) {
        return new LinkError("amqp:unauthorized-access", description);
    }

    public static LinkError preconditionFailed(String description) {
        return new LinkError("amqp:precondition-failed", description);
    }

    public static LinkError locked(String description) {
        return new LinkError("amqp:resource-locked", description);
    }

    public static LinkError notAllowed(String description) {
        return new LinkError("amqp:not-allowed", description);
    }

    public static LinkError deleted(String description) {
        return new LinkError("amqp:resource-deleted", description);
    }

    public static LinkError internal(String description) {
        return new LinkError("amqp:internal-error", description);
    }

    public static LinkError stopped(String description) {
        return new LinkError("amqp:link:detach-forced", description);
    }
}
