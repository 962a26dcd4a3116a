package io.trunkline.broker.spi.admin;

import io.trunkline.broker.spi.model.SubscriptionSettings;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Caller;
import java.util.Optional;

/** The rules for a link that names a subscription which exists. They are the same for local and clustered channels. */
public final class SubscriptionConflict {
    private SubscriptionConflict() {}

    /** Why a caller can neither consume from a subscription as it wants to, nor replace it. */
    public static Optional<LinkError> between(
            SubscriptionSettings existing, SubscriptionSettings wanted, Caller caller) {
        if (!existing.isOpenTo(caller.user())) {
            return Optional.of(
                    LinkError.unauthorized(wanted.label() + " belongs to another user; use another client id or name"));
        }
        if (existing.shared() != wanted.shared()) {
            return Optional.of(LinkError.notAllowed(wanted.label() + (wanted.shared() ? " is not shared" : " is shared")
                    + ", unlike this link; unsubscribe it first, or use another name"));
        }
        return Optional.empty();
    }
}
