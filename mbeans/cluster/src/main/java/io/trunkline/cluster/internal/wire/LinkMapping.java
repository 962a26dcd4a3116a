package io.trunkline.cluster.internal.wire;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Publisher.Receipt;
import io.trunkline.messaging.spi.link.StartPosition;
import io.trunkline.messaging.spi.link.Subscriber.Outcome;
import io.trunkline.messaging.spi.link.Subscriber.Settlement;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.selector.Selector;
import io.trunkline.security.spi.Caller;
import java.util.Optional;
import java.util.Set;

/** Converts what a link asks for, and the outcomes of its messages. */
final class LinkMapping {
    static final EnumMapping<EndCause, FrameProto.EndCause> END_CAUSES =
            new EnumMapping<>(EndCause.class, cause -> switch (cause) {
                case CLIENT_REQUEST -> FrameProto.EndCause.CLIENT_REQUEST;
                case CLIENT_LOST -> FrameProto.EndCause.CLIENT_LOST;
                case NODE -> FrameProto.EndCause.NODE;
            });

    private static final EnumMapping<Outcome, FrameProto.Settlement.Outcome> OUTCOMES =
            new EnumMapping<>(Outcome.class, outcome -> switch (outcome) {
                case ACCEPTED -> FrameProto.Settlement.Outcome.ACCEPTED;
                case REJECTED -> FrameProto.Settlement.Outcome.REJECTED;
                case RELEASED -> FrameProto.Settlement.Outcome.RELEASED;
                case FAILED -> FrameProto.Settlement.Outcome.FAILED;
                case RELEASED_FOR_OTHERS -> FrameProto.Settlement.Outcome.RELEASED_FOR_OTHERS;
                case FAILED_FOR_OTHERS -> FrameProto.Settlement.Outcome.FAILED_FOR_OTHERS;
                case INTERRUPTED -> FrameProto.Settlement.Outcome.INTERRUPTED;
            });

    private static final EnumMapping<Attach.Wants, FrameProto.Attach.Wants> WANTS =
            new EnumMapping<>(Attach.Wants.class, wants -> switch (wants) {
                case ANY -> FrameProto.Attach.Wants.ANY;
                case QUEUE -> FrameProto.Attach.Wants.QUEUE;
                case CHANNEL -> FrameProto.Attach.Wants.CHANNEL;
            });

    private static final EnumMapping<StartPosition.Kind, FrameProto.Attach.Start> STARTS =
            new EnumMapping<>(StartPosition.Kind.class, start -> switch (start) {
                case UNSTATED -> FrameProto.Attach.Start.UNSTATED;
                case NEXT -> FrameProto.Attach.Start.NEXT;
                case LAST -> FrameProto.Attach.Start.LAST;
                case AFTER_ID -> FrameProto.Attach.Start.AFTER_ID;
                case FROM_TIME -> FrameProto.Attach.Start.FROM_TIME;
            });

    private static final EnumMapping<Attach.Option, FrameProto.Attach.Option> OPTIONS =
            new EnumMapping<>(Attach.Option.class, option -> switch (option) {
                case BROWSE -> FrameProto.Attach.Option.BROWSE;
                case NO_LOCAL -> FrameProto.Attach.Option.NO_LOCAL;
                case DELTA -> FrameProto.Attach.Option.DELTA;
                case CONFLATE -> FrameProto.Attach.Option.CONFLATE;
                case MARKER -> FrameProto.Attach.Option.MARKER;
                case KEYED -> FrameProto.Attach.Option.KEYED;
                case RESUMED -> FrameProto.Attach.Option.RESUMED;
                case LATE -> FrameProto.Attach.Option.LATE;
            });

    private LinkMapping() {}

    static FrameProto.Attach toProto(Attach request) {
        Caller caller = request.caller();
        var out = FrameProto.Attach.newBuilder()
                .setAddress(request.address())
                .setWants(WANTS.toProto(request.wants()))
                .setCaller(FrameProto.Caller.newBuilder()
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
            out.setSubscription(ModelMapping.toProto(membership.name())).setShared(membership.shared());
        }
        return out.build();
    }

    static Attach fromProto(FrameProto.Attach in) {
        FrameProto.Caller caller = in.getCaller();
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
                Set.copyOf(ModelMapping.each(in.getOptionsList(), OPTIONS::fromProto)),
                in.hasSelector() ? Selector.parse(in.getSelector()) : null,
                in.hasSubscription()
                        ? new Attach.Membership(ModelMapping.fromProto(in.getSubscription()), in.getShared())
                        : null);
    }

    static FrameProto.Receipt toProto(Receipt receipt) {
        return FrameProto.Receipt.newBuilder()
                .setCount(receipt.count())
                .setFirstEventId(receipt.firstEventId())
                .setOutcome(ModelMapping.toProto(receipt.outcome()))
                .build();
    }

    static Receipt fromProto(FrameProto.Receipt in) {
        return new Receipt(in.getCount(), in.getFirstEventId(), ModelMapping.fromProto(in.getOutcome()));
    }

    static FrameProto.Settlement toProto(Settlement settlement) {
        var out = FrameProto.Settlement.newBuilder()
                .setFirst(settlement.first())
                .setCount(settlement.count())
                .setOutcome(OUTCOMES.toProto(settlement.outcome()));
        Optional.ofNullable(settlement.reason()).ifPresent(out::setReason);
        return out.build();
    }

    static Settlement fromProto(FrameProto.Settlement in) {
        return new Settlement(
                in.getFirst(),
                in.getCount(),
                OUTCOMES.fromProto(in.getOutcome()),
                in.hasReason() ? in.getReason() : null);
    }
}
