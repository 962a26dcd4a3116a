package io.trunkline.amqp.internal.outgoing;

import static java.util.Objects.requireNonNull;

import io.trunkline.amqp.internal.limits.ListenerLimits;
import io.trunkline.amqp.internal.login.ClientIdentity;
import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.mapping.SourceFilters;
import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.messaging.spi.address.BrokerServices;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Attach.Membership;
import io.trunkline.messaging.spi.link.Attach.SubscriptionName;
import io.trunkline.messaging.spi.link.Attach.Wants;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Right;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.function.Supplier;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.jspecify.annotations.Nullable;

/**
 * Reads what the source of a consumer asks for. The answer repeats only what is in effect.
 *
 * @param isTimestamp whether a number in the attach frame that is being read was sent as a timestamp
 */
public record SourceReader(
        ClientIdentity client, Supplier<Optional<BrokerServices>> broker, LongPredicate isTimestamp) {
    private static final Symbol COPY = Symbol.valueOf("copy");
    private static final Symbol SHARED = Symbol.valueOf("shared");
    private static final Symbol GLOBAL = Symbol.valueOf("global");

    /**
     * Returns the requests to try in turn, until one finds its kind of store. There are two where the source names no
     * kind, and means one thing for a queue and another for a channel. Those of a dynamic source have no address yet.
     */
    List<Attach> read(Source source, String linkName, Source answer) throws RefusalException {
        Symbol[] capabilities = source.getCapabilities();
        Wants wants = Termini.wants(capabilities);
        String address =
                source.isDynamic() ? "" : Termini.address(source.getAddress(), Termini.isTemporary(capabilities));
        Map<Symbol, Object> filters = new LinkedHashMap<>();
        Attach request = SourceFilters.apply(
                source.getFilter() == null ? Map.of() : source.getFilter(),
                Attach.to(address, wants, client.caller()),
                filters,
                isTimestamp);
        boolean copy = COPY.equals(source.getDistributionMode());
        answer.setCapabilities(Termini.kinds(capabilities))
                .setDistributionMode(copy ? COPY : null)
                .setFilter(filters.isEmpty() ? null : filters);
        Membership membership = wants == Wants.QUEUE || source.isDynamic() ? null : membership(source, linkName);
        if (membership == null && !copy) {
            return List.of(request);
        }
        Attach ofQueue = wanting(Wants.QUEUE, copy ? request.with(Attach.Option.BROWSE) : request);
        Attach ofChannel = wanting(Wants.CHANNEL, membership == null ? request : request.withSubscription(membership));
        return switch (wants) {
            case QUEUE -> List.of(ofQueue);
            case CHANNEL -> List.of(ofChannel);
            case ANY -> membership == null ? List.of(ofQueue, ofChannel) : List.of(ofChannel, ofQueue);
        };
    }

    static boolean isShared(@Nullable Source source) {
        return source != null && Termini.has(source.getCapabilities(), SHARED);
    }

    private static Attach wanting(Wants wants, Attach request) {
        return new Attach(
                request.address(),
                wants,
                request.caller(),
                request.start(),
                request.options(),
                request.selector(),
                request.subscription());
    }

    private @Nullable Membership membership(Source source, String linkName) throws RefusalException {
        Symbol[] capabilities = source.getCapabilities();
        // Some clients leave the expiry policy of a durable subscription at its default.
        boolean lasting = source.getExpiryPolicy() == TerminusExpiryPolicy.NEVER
                || (source.getExpiryPolicy() == TerminusExpiryPolicy.SESSION_END
                        && Termini.wants(capabilities) == Wants.CHANNEL);
        boolean durable = lasting && source.getDurable() != TerminusDurability.NONE;
        boolean shared = isShared(source);
        if (!durable && !shared) {
            return null;
        }
        String container = shared && Termini.has(capabilities, GLOBAL) ? "" : container();
        var name = new SubscriptionName(container, shared ? beforeBar(linkName) : linkName, durable);
        // A request for another topic replaces the subscription, and with it what the old one has kept.
        // One on another node may be long gone, so the right to it is checked only when it is deleted.
        Optional<LinkError> refusal = broker.get()
                .flatMap(services -> services.findSubscriptionHere(name, client.caller()))
                .flatMap(old -> client.refusal(Right.SUBSCRIBE, old.address()));
        if (refusal.isPresent()) {
            throw new RefusalException(refusal.get());
        }
        return new Membership(name, shared);
    }

    private String container() throws RefusalException {
        String container = client.caller().container();
        if (container.isEmpty() || container.length() > ListenerLimits.NAME_CHARS) {
            throw RefusalException.invalid("a subscription that is not global needs a container id of 1 to "
                    + ListenerLimits.NAME_CHARS + " characters");
        }
        return container;
    }

    private static String beforeBar(String linkName) {
        int bar = linkName.indexOf('|');
        return bar < 0 ? linkName : linkName.substring(0, bar);
    }

    private Optional<Attach> find(SubscriptionName name) {
        return broker.get().flatMap(services -> services.findSubscription(name, client.caller()));
    }

    /** For a link without a source, which asks for the durable subscription of its name. */
    Attach resume(String linkName, Symbol @Nullable [] desired, Source answer) throws RefusalException {
        String container = Termini.has(desired, GLOBAL) ? "" : container();
        Attach request = find(new SubscriptionName(container, linkName, true))
                .or(() -> find(new SubscriptionName(container, beforeBar(linkName), true))
                        .filter(found -> requireNonNull(found.subscription()).shared()))
                .orElseThrow(() -> new RefusalException(LinkError.notFound("there is no durable subscription named '"
                        + linkName + "' for " + (container.isEmpty() ? "all clients" : "client '" + container + "'"))));
        Map<Symbol, Object> filters = SourceFilters.of(request);
        answer.setDistributionMode(COPY).setFilter(filters.isEmpty() ? null : filters);
        return request;
    }

    /** Completes the answer for the request that has been granted. */
    static void describe(Attach granted, TerminusDurability asked, Source answer) {
        answer.setAddress(granted.address());
        Membership membership = granted.subscription();
        if (membership == null) {
            return;
        }
        List<Symbol> capabilities = new ArrayList<>(List.of(Termini.TOPIC));
        if (membership.shared()) {
            capabilities.add(SHARED);
        }
        if (membership.name().container().isEmpty()) {
            capabilities.add(GLOBAL);
        }
        answer.setCapabilities(capabilities.toArray(Symbol[]::new));
        if (membership.name().durable()) {
            answer.setDurable(asked).setExpiryPolicy(TerminusExpiryPolicy.NEVER);
        }
    }
}
