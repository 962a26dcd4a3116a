package io.trunkline.messaging.spi.outcome;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * How a publish, a commit or any other write has ended. Switch on {@link #kind()}, so that the compiler asks for all three.
 *
 * @param cause null exactly if the write is accepted
 */
public record WriteOutcome(Kind kind, @Nullable LinkError cause) {
    public static final WriteOutcome ACCEPTED = new WriteOutcome(Kind.ACCEPTED, null);

    /** The three ways in which a write can end. */
    public enum Kind {
        /** It is kept until someone consumes it, or a rule that the operator chose removes it. */
        ACCEPTED,
        /** It will never take effect. */
        REFUSED,
        /** It may have taken effect, or may yet. A client must never hear this as a rejection. */
        UNKNOWN
    }

    public WriteOutcome {
        if ((kind == Kind.ACCEPTED) != (cause == null)) {
            throw new IllegalArgumentException("a write that is " + kind + " cannot have the cause " + cause);
        }
    }

    public static WriteOutcome refused(LinkError reason) {
        return new WriteOutcome(Kind.REFUSED, reason);
    }

    public static WriteOutcome unknown(String reason) {
        return new WriteOutcome(Kind.UNKNOWN, LinkError.internal("the outcome is unknown: " + reason));
    }

    /** For a write that is known to be accepted unless there is a refusal. */
    public static WriteOutcome acceptedUnless(@Nullable LinkError refusal) {
        return refusal == null ? ACCEPTED : refused(refusal);
    }

    public boolean isAccepted() {
        return kind == Kind.ACCEPTED;
    }

    /** Why it is refused or unknown. */
    public LinkError error() {
        return requireNonNull(cause, "an accepted write has no error");
    }
}
