package io.trunkline.amqp.internal.socket;

import java.util.Objects;

/** Puts a socket's failure in the same words on every transport. */
public final class SocketFailures {
    private SocketFailures() {}

    /** Without the name of the system call, which only epoll gives. */
    public static String reason(Throwable failure) {
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString())
                .replaceFirst("^\\w+\\(\\.\\.\\) failed[^:]*: ", "");
    }
}
