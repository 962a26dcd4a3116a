package io.trunkline.mux.spi;

import java.util.Optional;
import org.jgroups.protocols.TP;
import org.jgroups.stack.Protocol;

/**
 * Closes every stack of a node without TLS to those who lack the cluster's secret, whatever its file says.
 *
 * @param transport proves the secret by itself
 * @param encryption is added to a stack with any other transport
 */
public record StackSecret(Class<? extends TP> transport, Class<? extends Protocol> encryption) {
    private static volatile Optional<StackSecret> required = Optional.empty();

    /** Applies to the channels that any factory in this JVM makes from now on. */
    public static void require(Optional<StackSecret> secret) {
        required = secret;
    }

    public static Optional<StackSecret> required() {
        return required;
    }
}
