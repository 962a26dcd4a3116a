package io.trunkline.kernel.spi;

import java.util.Objects;
import java.util.stream.Stream;

/** An MBean's step went wrong. The message names the step and the reasons, and needs no stack trace. */
public final class BeanFailure extends Exception {
    private static final long serialVersionUID = 1L;
    private static final int MAX_CAUSES = 8;

    public BeanFailure(String step, Throwable cause) {
        super(step + " failed: " + describe(cause), cause);
    }

    /** Whether the chain of causes has one of this type. */
    public boolean isCausedBy(Class<? extends Throwable> type) {
        return Stream.iterate(getCause(), Objects::nonNull, Throwable::getCause)
                .limit(MAX_CAUSES)
                .anyMatch(type::isInstance);
    }

    /** Joins the messages of a chain of causes, without repeats. */
    public static String describe(Throwable failure) {
        StringBuilder text = new StringBuilder();
        Throwable cause = failure;
        for (int depth = 0; cause != null && depth < MAX_CAUSES; depth++, cause = cause.getCause()) {
            String message = cause.getMessage();
            if (message == null || text.indexOf(message) < 0) {
                boolean needsType =
                        message == null || cause instanceof Error || cause instanceof ReflectiveOperationException;
                text.append(text.isEmpty() ? "" : ": ").append(needsType ? cause.toString() : message);
            }
            if (cause instanceof NullPointerException && cause.getStackTrace().length > 0) {
                text.append(" at ").append(cause.getStackTrace()[0]);
            }
            if (cause instanceof BeanFailure || cause instanceof WiringException) {
                break;
            }
        }
        return text.toString();
    }
}
