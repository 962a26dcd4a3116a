package io.trunkline.broker.internal;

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
            throw cause instanceof IllegalArgumentException
                    ? new IllegalArgumentException(cause.getMessage())
                    : new IllegalStateException(cause.getMessage());
        } catch (TimeoutException e) {
            throw new IllegalStateException(
                    "the broker gave no answer in " + PATIENCE_SECONDS + " s; the request may still take effect", e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("the wait was interrupted; the request may still take effect", e);
        }
    }
}
