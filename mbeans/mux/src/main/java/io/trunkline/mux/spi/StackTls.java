package io.trunkline.mux.spi;

import java.util.Optional;
import java.util.function.Consumer;
import org.jgroups.protocols.TP;
import org.jgroups.stack.Protocol;

/**
 * Runs every stack of a node over mutual TLS, whatever its file says. JGroups' UDP and TCP_NIO2 cannot do that, so the
 * transport that can takes the place of the stack's own, on the same port.
 *
 * @param discovery finds members by IP multicast, for that transport
 * @param secure gives a new transport its credentials
 */
public record StackTls<T extends TP>(Class<T> transport, Class<? extends Protocol> discovery, Consumer<T> secure) {
    private static volatile Optional<StackTls<?>> required = Optional.empty();

    /** Applies to the channels that any factory in this JVM makes from now on. */
    public static void require(Optional<StackTls<?>> tls) {
        required = tls;
    }

    public static Optional<StackTls<?>> required() {
        return required;
    }
}
