package io.trunkline.amqp.internal.login;

import io.trunkline.security.spi.tls.NodeTls;
import java.util.Optional;

/**
 * What a listener asks of a client.
 *
 * @param tls none, for a plain port
 * @param needsLogin whether anonymous clients are refused
 */
public record AdmissionPolicy(Optional<NodeTls> tls, boolean needsLogin) {}
