package io.trunkline.broker.spi.runtime;

import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.io.IOException;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Waits for a lane on behalf of an operator. */
public final class Answers {
    private static final int PATIENCE_SECONDS = 60;

    private Answers() {}

    /** Throws only the JDK's own exceptions, which any JMX client can read. */
    public static <T> T await(CompletableFuture<T> answer) {
        try {
            return answer.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
            String message = String.valueOf(cause.getMessage());
            throw cause instanceof IllegalArgumentException
                    ? new IllegalArgumentException(message)
                    : cause instanceof IOException ? unknown(message) : failure(message, isUnknown(cause));
        } catch (TimeoutException e) {
            throw unknown(
                    "the broker gave no answer in " + PATIENCE_SECONDS + " s, and the request may still take effect");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw unknown("the wait was interrupted, and the request may still take effect");
        }
    }

    /** For a request that may have taken effect. As in the in-process API, an {@link IOException} shows that. */
    public static IllegalStateException unknown(String reason) {
        String prefix = WriteOutcome.unknown("").error().description();
        return failure(reason.startsWith(prefix) ? reason : prefix + reason, true);
    }

    public static IllegalStateException failure(String message, boolean unknown) {
        return new IllegalStateException(message, unknown ? new IOException(message) : null);
    }

    public static boolean isUnknown(Throwable failure) {
        return failure.getCause() instanceof IOException;
    }
}
