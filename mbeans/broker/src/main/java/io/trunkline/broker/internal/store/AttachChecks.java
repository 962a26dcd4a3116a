package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.state.StoreState;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber;
import io.trunkline.messaging.spi.outcome.LinkError;
import org.jspecify.annotations.Nullable;

/** Checks what a new link asks of a store. */
final class AttachChecks {
    private AttachChecks() {}

    /** Why the link cannot attach, or null. */
    static @Nullable LinkError check(StoreState state, long committedId, Attach request, Client client) {
        StoreSettings settings = state.settings();
        LinkError refusal = wrongKind(settings, request);
        if (refusal == null
                && request.has(Attach.Option.KEYED)
                && !settings.keying().isKeyed()) {
            refusal = LinkError.invalid(
                    settings.label() + " has no key, and the publisher needs one; create it with a key");
        }
        if (refusal == null && client instanceof Subscriber) {
            refusal = refusal(settings, request);
        }
        if (refusal == null && hasMissedEvents(state, committedId, request)) {
            refusal = LinkError.stopped(
                    "this subscriber of " + settings.label() + " was cut off from the leader for too long, and has"
                            + " missed events; attach again, or use a durable subscription");
        }
        return refusal;
    }

    /** A clustered store skips no id. With {@code marker}, a notice tells of the gap instead. */
    private static boolean hasMissedEvents(StoreState state, long committedId, Attach request) {
        long position = request.start().value();
        return request.has(Attach.Option.LATE)
                && request.subscription() == null
                && !request.has(Attach.Option.MARKER)
                && state.settings().keepsOnDemand()
                && position < committedId
                && state.events.find(position + 1) == null;
    }

    private static @Nullable LinkError wrongKind(StoreSettings settings, Attach request) {
        if (request.wants() != (settings.isQueue() ? Attach.Wants.CHANNEL : Attach.Wants.QUEUE)) {
            return null;
        }
        return LinkError.notFound("'" + settings.name() + "' is a "
                + (settings.isQueue()
                        ? "queue, and the link asks for a topic"
                        : "channel, and the link asks for a queue")
                + "; ask for the other kind, or use another name");
    }

    private static @Nullable LinkError refusal(StoreSettings settings, Attach request) {
        String label = settings.label();
        boolean positioned = request.start().kind() != StartPosition.Kind.UNSTATED;
        boolean byKey = request.has(Attach.Option.DELTA) || request.has(Attach.Option.CONFLATE);
        boolean marker = request.has(Attach.Option.MARKER);
        if (settings.isTemporary() && !StoreSettings.ownerOf(request.caller()).equals(settings.owner())) {
            return LinkError.unauthorized(
                    label + " is temporary, and only the client that made it can consume from it");
        }
        if (byKey && !settings.keying().isKeyed()) {
            return LinkError.invalid(
                    label + " has no key, which the options 'delta' and 'conflate' need; leave them out");
        }
        if (settings.isQueue()) {
            return request.has(Attach.Option.BROWSE) || !(positioned || marker)
                    ? null
                    : LinkError.invalid(label + " gives a consumer its oldest events, so no "
                            + (positioned ? "position" : "marker")
                            + " can be asked for; leave it out, browse, or use a channel");
        }
        if (request.subscription() != null && (byKey || marker || (positioned && request.selector() != null))) {
            return LinkError.invalid(
                    "a durable or shared subscription of " + label + " cannot have the options 'delta',"
                            + " 'conflate' or 'marker', nor a position together with a selector; leave those out");
        }
        return null;
    }
}
