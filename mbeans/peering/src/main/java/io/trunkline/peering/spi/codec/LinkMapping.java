package io.trunkline.peering.spi.codec;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.security.spi.Caller;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Converts what a link asks for, and the outcomes of its messages. */
public final class LinkMapping {
    static final EnumMapping<EndCause, LinkProto.EndCause> END_CAUSES =
            new EnumMapping<>(EndCause.class, cause -> switch (cause) {
                case CLIENT_REQUEST -> LinkProto.EndCause.CLIENT_REQUEST;
                case CLIENT_LOST -> LinkProto.EndCause.CLIENT_LOST;
                case NODE -> LinkProto.EndCause.NODE;
            });

    private static final EnumMapping<Outcome, LinkProto.Settlement.Outcome> OUTCOMES =
            new EnumMapping<>(Outcome.class, outcome -> switch (outcome) {
                case ACCEPTED -> LinkProto.Settlement.Outcome.ACCEPTED;
                case REJECTED -> LinkProto.Settlement.Outcome.REJECTED;
                case RELEASED -> LinkProto.Settlement.Outcome.RELEASED;
                case FAILED -> LinkProto.Settlement.Outcome.FAILED;
                case RELEASED_FOR_OTHERS -> LinkProto.Settlement.Outcome.RELEASED_FOR_OTHERS;
                case FAILED_FOR_OTHERS -> LinkProto.Settlement.Outcome.FAILED_FOR_OTHERS;
                case INTERRUPTED -> LinkProto.Settlement.Outcome.INTERRUPTED;
            });

    private static final EnumMapping<Attach.Wants, LinkProto.Attach.Wants> WANTS =
            new EnumMapping<>(Attach.Wants.class, wants -> switch (wants) {
                case ANY -> LinkProto.Attach.Wants.ANY;
                case QUEUE -> LinkProto.Attach.Wants.QUEUE;
                case CHANNEL -> LinkProto.Attach.Wants.CHANNEL;
            });

    private static final EnumMapping<StartPosition.Kind, LinkProto.Attach.Start> STARTS =
            new EnumMapping<>(StartPosition.Kind.class, start -> switch (start) {
                case UNSTATED -> LinkProto.Attach.Start.UNSTATED;
                case NEXT -> LinkProto.Attach.Start.NEXT;
                case LAST -> LinkProto.Attach.Start.LAST;
                case AFTER_ID -> LinkProto.Attach.Start.AFTER_ID;
                case FROM_TIME -> LinkProto.Attach.Start.FROM_TIME;
            });

    private static final EnumMapping<Attach.Option, LinkProto.Attach.Option> OPTIONS =
            new EnumMapping<>(Attach.Option.class, option -> switch (option) {
                case BROWSE -> LinkProto.Attach.Option.BROWSE;
                case NO_LOCAL -> LinkProto.Attach.Option.NO_LOCAL;
                case DELTA -> LinkProto.Attach.Option.DELTA;
                case CONFLATE -> LinkProto.Attach.Option.CONFLATE;
                case MARKER -> LinkProto.Attach.Option.MARKER;
                case KEYED -> LinkProto.Attach.Option.KEYED;
                case RESUMED -> LinkProto.Attach.Option.RESUMED;
                case LATE -> LinkProto.Attach.Option.LATE;
            });

    private static final EnumMapping<WriteOutcome.Kind, LinkProto.WriteOutcome.Kind> WRITE_OUTCOMES =
            new EnumMapping<>(WriteOutcome.Kind.class, kind -> switch (kind) {
                case ACCEPTED -> LinkProto.WriteOutcome.Kind.ACCEPTED;
                case REFUSED -> LinkProto.WriteOutcome.Kind.REFUSED;
                case UNKNOWN -> LinkProto.WriteOutcome.Kind.UNKNOWN;
            });

    private LinkMapping() {}

    public static <A, B> List<B> each(List<A> values, Function<A, B> conversion) {
        return values.stream().map(conversion).toList();
    }

    public static LinkProto.SubscriptionName toProto(Attach.SubscriptionName name) {
        return LinkProto.SubscriptionName.newBuilder()
                .setContainer(name.container())
                .setName(name.name())
                .setDurable(name.durable())
                .build();
    }

    public static Attach.SubscriptionName fromProto(LinkProto.SubscriptionName proto) {
        return new Attach.SubscriptionName(proto.getContainer(), proto.getName(), proto.getDurable());
    }

    public static LinkProto.LinkError toProto(LinkError error) {
        return LinkProto.LinkError.newBuilder()
                .setCondition(error.condition())
                .setDescription(error.description())
                .build();
    }

    public static LinkError fromProto(LinkProto.LinkError proto) {
        return new LinkError(proto.getCondition(), proto.getDescription());
    }

    public static LinkProto.WriteOutcome toProto(WriteOutcome outcome) {
        var proto = LinkProto.WriteOutcome.newBuilder().setKind(WRITE_OUTCOMES.toProto(outcome.kind()));
        return (outcome.isAccepted() ? proto : proto.setCause(toProto(outcome.error()))).build();
    }

    public static WriteOutcome fromProto(LinkProto.WriteOutcome proto) {
        return new WriteOutcome(
                WRITE_OUTCOMES.fromProto(proto.getKind()), proto.hasCause() ? fromProto(proto.getCause()) : null);
    }

    static LinkProto.Attach toProto(Attach request) {
        Caller caller = request.caller();
        var out = LinkProto.Attach.newBuilder()
                .setAddress(request.address())
                .setWants(WANTS.toProto(request.wants()))
                .setCaller(LinkProto.Caller.newBuilder()
                        .setUser(caller.user())
                        .setHost(caller.host())
                        .setContainer(caller.container())
                        .setDescription(caller.description())
                        .setConnectionId(caller.connectionId())
                        .setSoleConnection(caller.soleConnection()))
                .setStart(STARTS.toProto(request.start().kind()))
                .setStartPosition(request.start().value());
        request.options().stream().map(OPTIONS::toProto).sorted().forEach(out::addOptions);
        Optional.ofNullable(request.selector()).map(Selector::text).ifPresent(out::setSelector);
        Attach.Membership membership = request.subscription();
        if (membership != null) {
            out.setSubscription(toProto(membership.name())).setShared(membership.shared());
        }
        return out.build();
    }

    static Attach fromProto(LinkProto.Attach in) {
        LinkProto.Caller caller = in.getCaller();
        return new Attach(
                in.getAddress(),
                WANTS.fromProto(in.getWants()),
                new Caller(
                        caller.getUser(),
                        caller.getHost(),
                        caller.getContainer(),
                        caller.getDescription(),
                        caller.getConnectionId(),
                        caller.getSoleConnection()),
                new StartPosition(STARTS.fromProto(in.getStart()), in.getStartPosition()),
                Set.copyOf(each(in.getOptionsList(), OPTIONS::fromProto)),
                in.hasSelector() ? Selector.parse(in.getSelector()) : null,
                in.hasSubscription() ? new Attach.Membership(fromProto(in.getSubscription()), in.getShared()) : null);
    }

    static LinkProto.Receipt toProto(Receipt receipt) {
        return LinkProto.Receipt.newBuilder()
                .setCount(receipt.count())
                .setFirstEventId(receipt.firstEventId())
                .setOutcome(toProto(receipt.outcome()))
                .build();
    }

    static Receipt fromProto(LinkProto.Receipt in) {
        return new Receipt(in.getCount(), in.getFirstEventId(), fromProto(in.getOutcome()));
    }

    static LinkProto.Settlement toProto(Settlement settlement) {
        var out = LinkProto.Settlement.newBuilder()
                .setFirst(settlement.first())
                .setCount(settlement.count())
                .setOutcome(OUTCOMES.toProto(settlement.outcome()));
        Optional.ofNullable(settlement.reason()).ifPresent(out::setReason);
        return out.build();
    }

    static Settlement fromProto(LinkProto.Settlement in) {
        return new Settlement(
                in.getFirst(),
                in.getCount(),
                OUTCOMES.fromProto(in.getOutcome()),
                in.hasReason() ? in.getReason() : null);
    }
}
