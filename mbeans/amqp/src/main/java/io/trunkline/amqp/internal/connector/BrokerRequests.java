package io.trunkline.amqp.internal.connector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.amqp.internal.mapping.AmqpOutcomes;
import io.trunkline.amqp.internal.mapping.SourceFilters;
import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.net.URLEncoder;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Date;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.UnknownDescribedType;
import org.apache.qpid.protonj2.types.UnsignedLong;
import org.apache.qpid.protonj2.types.messaging.Modified;
import org.apache.qpid.protonj2.types.messaging.Source;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.messaging.TerminusDurability;
import org.apache.qpid.protonj2.types.messaging.TerminusExpiryPolicy;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SenderSettleMode;
import org.jspecify.annotations.Nullable;

/** Puts what a client has asked for back into AMQP's words, as Qpid JMS would say it. */
final class BrokerRequests {
    static final Symbol SHARED_SUBSCRIPTIONS = Symbol.valueOf("SHARED-SUBS");

    private static final Symbol COPY = Symbol.valueOf("copy");
    private static final List<Attach.Option> ON_THE_ADDRESS =
            List.of(Attach.Option.DELTA, Attach.Option.CONFLATE, Attach.Option.MARKER);

    private BrokerRequests() {}

    static boolean isDurable(Attach request) {
        return request.subscription() != null && request.subscription().name().durable();
    }

    /** What this broker would misread, and not refuse. */
    static @Nullable LinkError refusal(Attach request, Open broker) {
        boolean shared =
                request.subscription() != null && request.subscription().shared();
        if (shared && !Termini.has(broker.getOfferedCapabilities(), SHARED_SUBSCRIPTIONS)) {
            return unsupported("shared subscriptions");
        }
        boolean ours = String.valueOf(broker.getContainerId()).startsWith("trunkline-");
        return ours || options(request).isEmpty() ? null : unsupported("the address options " + options(request));
    }

    /** A broker's answer repeats the filters that are in effect. Without one, a client would get the wrong messages. */
    static @Nullable LinkError ignored(Source asked, Source answer) {
        Map<Symbol, Object> applied = Objects.requireNonNullElse(answer.getFilter(), Map.of());
        Map<Symbol, Object> wanted = Objects.requireNonNullElse(asked.getFilter(), Map.of());
        for (Symbol filter : wanted.keySet()) {
            if (applied.get(filter) == null) {
                return unsupported("the filter " + filter + " on this address");
            }
        }
        boolean takes = COPY.equals(asked.getDistributionMode())
                && answer.getDistributionMode() != null
                && !COPY.equals(answer.getDistributionMode());
        return takes ? unsupported("browsing") : null;
    }

    private static LinkError unsupported(String what) {
        return new LinkError("amqp:not-implemented", "the broker behind the link route does not support " + what);
    }

    static org.apache.qpid.protonj2.types.transport.Attach attach(Attach request, Role role) {
        var attach = new org.apache.qpid.protonj2.types.transport.Attach()
                .setName(linkName(request.subscription()))
                .setHandle(0)
                .setRole(role)
                .setSenderSettleMode(SenderSettleMode.UNSETTLED);
        Source source = new Source().setOutcomes(AmqpOutcomes.all());
        if (role == Role.SENDER) {
            Target target = new Target().setAddress(request.address()).setCapabilities(capabilities(request));
            return attach.setSource(source).setTarget(target).setInitialDeliveryCount(0);
        }
        source.setAddress(request.address() + options(request))
                .setCapabilities(capabilities(request))
                .setFilter(filters(request))
                .setDefaultOutcome(new Modified(true, false));
        if (isDurable(request)) {
            source.setDurable(TerminusDurability.UNSETTLED_STATE).setExpiryPolicy(TerminusExpiryPolicy.NEVER);
        } else {
            source.setExpiryPolicy(TerminusExpiryPolicy.LINK_DETACH);
        }
        if (request.has(Attach.Option.BROWSE)) {
            source.setDistributionMode(COPY);
        }
        return attach.setSource(source).setTarget(new Target());
    }

    /**
     * A broker knows a subscription by container and link name, up to the first bar. All clients share our container, so
     * theirs goes into the name.
     */
    private static String linkName(Attach.@Nullable Membership membership) {
        if (membership == null) {
            return UUID.randomUUID().toString();
        }
        Attach.SubscriptionName name = membership.name();
        String owner = name.container().isEmpty() ? "" : URLEncoder.encode(name.container(), UTF_8) + ":";
        return owner + name.name() + (membership.shared() ? "|" + UUID.randomUUID() : "");
    }

    private static String options(Attach request) {
        String options = ON_THE_ADDRESS.stream()
                .filter(request::has)
                .map(option -> option.name().toLowerCase(Locale.ROOT) + "=true")
                .collect(Collectors.joining("&"));
        return options.isEmpty() ? "" : "?" + options;
    }

    private static Symbol @Nullable [] capabilities(Attach request) {
        List<String> names = new ArrayList<>();
        Attach.Membership membership = request.subscription();
        if (request.wants() != Attach.Wants.ANY || membership != null) {
            names.add(request.wants() == Attach.Wants.QUEUE ? "queue" : "topic");
        }
        if (membership != null && membership.shared()) {
            names.add("shared");
            if (membership.name().container().isEmpty()) {
                names.add("global");
            }
        }
        return names.isEmpty() ? null : names.stream().map(Symbol::valueOf).toArray(Symbol[]::new);
    }

    private static @Nullable Map<Symbol, Object> filters(Attach request) {
        Map<Symbol, Object> filters = SourceFilters.of(request);
        Object position = position(request.start());
        if (position != null) {
            filters.put(SourceFilters.OFFSET, new UnknownDescribedType(SourceFilters.OFFSET, position));
        }
        return filters.isEmpty() ? null : filters;
    }

    private static @Nullable Object position(StartPosition start) {
        return switch (start.kind()) {
            case UNSTATED -> null;
            case NEXT -> "next";
            case LAST -> "last";
            case AFTER_ID -> start.value() == 0 ? "first" : UnsignedLong.valueOf(start.value() + 1);
            case FROM_TIME -> Date.from(Instant.ofEpochMilli(start.value()));
        };
    }
}
