package io.trunkline.amqp.internal.connector;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Role;
import org.jspecify.annotations.Nullable;

/** Deletes a durable subscription as AMQP has it: by attaching its link once more, and closing that. */
final class Unsubscription extends BrokerLink {
    private final CompletableFuture<Optional<LinkError>> result;
    private boolean closing;

    Unsubscription(BrokerConnection connection, Attach request, CompletableFuture<Optional<LinkError>> result) {
        super(connection, request, Role.RECEIVER);
        this.result = result;
    }

    @Override
    void attached(org.apache.qpid.protonj2.types.transport.Attach answer) {
        closing = true;
        writeDetach(true, null);
        expectAnswer();
    }

    @Override
    void detached(@Nullable ErrorCondition error) {
        if (closing && error == null) {
            result.complete(Optional.empty());
        }
        super.detached(error);
    }

    @Override
    void release(LinkError error) {
        result.complete(Optional.of(error));
    }
}
