package io.trunkline.cluster.internal.wire;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;
import static io.trunkline.cluster.internal.wire.LinkMapping.END_CAUSES;
import static io.trunkline.cluster.internal.wire.ModelMapping.each;

import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Answer;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Call;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Defined;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Detach;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Empty;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Ended;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Flow;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Hello;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Open;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Opened;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Piece;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.RollBack;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Send;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.SendLimits;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Settle;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Shared;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Subscribed;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Update;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Welcome;
import io.trunkline.messaging.spi.link.Publisher.Numbering;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Converts each kind of {@link GatewayFrame} to its protobuf message and back. The names without a prefix are protobuf's. */
final class FrameMapping {
    private static final Empty EMPTY = Empty.getDefaultInstance();

    private FrameMapping() {}

    static FrameProto.Frame toProto(GatewayFrame frame) {
        var out = FrameProto.Frame.newBuilder();
        if (frame instanceof GatewayFrame.OfLink ofLink) {
            writeOfLink(ofLink, out.setLink(ofLink.link()));
        } else {
            writeOfLine(frame, out);
        }
        return out.build();
    }

    private static void writeOfLink(GatewayFrame.OfLink frame, FrameProto.Frame.Builder out) {
        if (frame instanceof GatewayFrame.Send it) {
            out.setSend(Send.newBuilder()
                    .setTransaction(it.transaction())
                    .setFirstUnanswered(it.firstUnanswered())
                    .addAllMessages(MessageMapping.toRuns(it.messages())));
        } else if (frame instanceof GatewayFrame.Update it) {
            out.setUpdate(Update.newBuilder()
                    .addAllReceipts(each(it.receipts(), LinkMapping::toProto))
                    .setCredit(it.credit()));
        } else if (frame instanceof GatewayFrame.Deliver it) {
            out.setDeliver(MessageMapping.toProto(it.deliveries()));
        } else if (frame instanceof GatewayFrame.Settle it) {
            out.setSettle(Settle.newBuilder()
                    .setTransaction(it.transaction())
                    .addAllSettlements(each(it.settlements(), LinkMapping::toProto)));
        } else if (frame instanceof GatewayFrame.Flow it) {
            out.setFlow(Flow.newBuilder().setLimit(it.limit()).setDrain(it.drain()));
        } else if (frame instanceof GatewayFrame.Written it) {
            out.setWrittenBytes(it.bytes());
        } else if (frame instanceof GatewayFrame.Open it) {
            out.setOpen(toOpen(it));
        } else if (frame instanceof GatewayFrame.Reserve it) {
            out.setReserveBytes(it.bytes());
        } else if (frame instanceof GatewayFrame.ClientLost) {
            out.setClientLost(EMPTY);
        } else if (frame instanceof GatewayFrame.Sync) {
            out.setSync(EMPTY);
        } else if (frame instanceof GatewayFrame.Detach it) {
            out.setDetach(
                    Detach.newBuilder().setCause(END_CAUSES.toProto(it.cause())).setFirstUnsent(it.firstUnsent()));
        } else if (frame instanceof GatewayFrame.Opened it) {
            out.setOpened(Opened.newBuilder().setStoreKey(it.storeKey()).setPosition(it.position()));
        } else if (frame instanceof GatewayFrame.Reserved) {
            out.setReserved(EMPTY);
        } else if (frame instanceof GatewayFrame.Synced it) {
            out.setSynced(ModelMapping.toProto(it.outcome()));
        } else if (frame instanceof GatewayFrame.Postponed it) {
            out.setPostponedEventId(it.eventId());
        } else if (frame instanceof GatewayFrame.Drained it) {
            out.setDrainedLimit(it.limit());
        } else {
            out.setClosed(ModelMapping.toProto(((GatewayFrame.Closed) frame).error()));
        }
    }

    private static void writeOfLine(GatewayFrame frame, FrameProto.Frame.Builder out) {
        if (frame instanceof GatewayFrame.Piece it) {
            out.setPiece(Piece.newBuilder()
                    .setPlace(it.place())
                    .setMessageBytes(it.messageBytes())
                    .setContent(unsafeWrap(it.bytes())));
        } else if (frame instanceof GatewayFrame.Beat) {
            out.setBeat(EMPTY);
        } else if (frame instanceof GatewayFrame.Hello it) {
            out.setHello(Hello.newBuilder().setGateway(it.gateway()).setMemoryBytes(it.memoryBytes()));
        } else if (frame instanceof GatewayFrame.Unwritten it) {
            out.setUnwrittenBytes(it.bytes());
        } else if (frame instanceof GatewayFrame.Commit it) {
            out.setCommitTransaction(it.transaction());
        } else if (frame instanceof GatewayFrame.RollBack it) {
            out.setRollBack(
                    RollBack.newBuilder().setTransaction(it.transaction()).setCause(END_CAUSES.toProto(it.cause())));
        } else if (frame instanceof GatewayFrame.Forget it) {
            out.setForgetTransaction(it.transaction());
        } else if (frame instanceof GatewayFrame.Call it) {
            out.setCall(Call.newBuilder().setCall(it.call()).setRequest(unsafeWrap(it.request())));
        } else if (frame instanceof GatewayFrame.Received it) {
            out.setReceivedCall(it.call());
        } else if (frame instanceof GatewayFrame.SendLimits it) {
            out.setSendLimits(SendLimits.newBuilder()
                    .setWindowBytes(it.windowBytes())
                    .setLargestMessageBytes(it.largestMessageBytes()));
        } else if (frame instanceof GatewayFrame.Welcome it) {
            out.setWelcome(Welcome.newBuilder()
                    .setGroup(it.group())
                    .setLeader(it.leader())
                    .addAllStores(each(it.stores(), FrameMapping::toDefined))
                    .addAllSubscriptions(each(it.subscriptions(), FrameMapping::toSubscribed))
                    .setUsers(toShared(it.users())));
        } else if (frame instanceof GatewayFrame.Defined it) {
            out.setDefined(toDefined(it));
        } else if (frame instanceof GatewayFrame.Subscribed it) {
            out.setSubscribed(toSubscribed(it));
        } else if (frame instanceof GatewayFrame.Shared it) {
            out.setShared(toShared(it));
        } else if (frame instanceof GatewayFrame.Ended it) {
            out.setEnded(
                    Ended.newBuilder().setTransaction(it.transaction()).setOutcome(ModelMapping.toProto(it.outcome())));
        } else {
            out.setAnswer(toAnswer((GatewayFrame.Answer) frame));
        }
    }

    static GatewayFrame fromProto(FrameProto.Frame in) {
        long link = in.getLink();
        return switch (in.getKindCase()) {
            case SEND ->
                new GatewayFrame.Send(
                        link,
                        in.getSend().getTransaction(),
                        in.getSend().getFirstUnanswered(),
                        MessageMapping.fromRuns(in.getSend().getMessagesList()));
            case UPDATE ->
                new GatewayFrame.Update(
                        link,
                        each(in.getUpdate().getReceiptsList(), LinkMapping::fromProto),
                        in.getUpdate().getCredit());
            case DELIVER -> new GatewayFrame.Deliver(link, MessageMapping.fromProto(in.getDeliver()));
            case SETTLE ->
                new GatewayFrame.Settle(
                        link,
                        in.getSettle().getTransaction(),
                        each(in.getSettle().getSettlementsList(), LinkMapping::fromProto));
            case FLOW ->
                new GatewayFrame.Flow(
                        link, in.getFlow().getLimit(), in.getFlow().getDrain());
            case WRITTEN_BYTES -> new GatewayFrame.Written(link, in.getWrittenBytes());
            case PIECE ->
                new GatewayFrame.Piece(
                        in.getPiece().getPlace(),
                        in.getPiece().getMessageBytes(),
                        in.getPiece().getContent().toByteArray());
            case BEAT -> new GatewayFrame.Beat();
            case HELLO ->
                new GatewayFrame.Hello(in.getHello().getGateway(), in.getHello().getMemoryBytes());
            case UNWRITTEN_BYTES -> new GatewayFrame.Unwritten(in.getUnwrittenBytes());
            case OPEN -> fromOpen(link, in.getOpen());
            case RESERVE_BYTES -> new GatewayFrame.Reserve(link, in.getReserveBytes());
            case CLIENT_LOST -> new GatewayFrame.ClientLost(link);
            case SYNC -> new GatewayFrame.Sync(link);
            case DETACH ->
                new GatewayFrame.Detach(
                        link,
                        END_CAUSES.fromProto(in.getDetach().getCause()),
                        in.getDetach().getFirstUnsent());
            case COMMIT_TRANSACTION -> new GatewayFrame.Commit(in.getCommitTransaction());
            case ROLL_BACK ->
                new GatewayFrame.RollBack(
                        in.getRollBack().getTransaction(),
                        END_CAUSES.fromProto(in.getRollBack().getCause()));
            case FORGET_TRANSACTION -> new GatewayFrame.Forget(in.getForgetTransaction());
            case CALL ->
                new GatewayFrame.Call(
                        in.getCall().getCall(), in.getCall().getRequest().toByteArray());
            case RECEIVED_CALL -> new GatewayFrame.Received(in.getReceivedCall());
            case SEND_LIMITS ->
                new GatewayFrame.SendLimits(
                        in.getSendLimits().getWindowBytes(), in.getSendLimits().getLargestMessageBytes());
            case WELCOME -> fromWelcome(in.getWelcome());
            case DEFINED -> fromDefined(in.getDefined());
            case SUBSCRIBED -> fromSubscribed(in.getSubscribed());
            case SHARED -> fromShared(in.getShared());
            case OPENED ->
                new GatewayFrame.Opened(
                        link, in.getOpened().getStoreKey(), in.getOpened().getPosition());
            case RESERVED -> new GatewayFrame.Reserved(link);
            case SYNCED -> new GatewayFrame.Synced(link, ModelMapping.fromProto(in.getSynced()));
            case POSTPONED_EVENT_ID -> new GatewayFrame.Postponed(link, in.getPostponedEventId());
            case DRAINED_LIMIT -> new GatewayFrame.Drained(link, in.getDrainedLimit());
            case CLOSED -> new GatewayFrame.Closed(link, ModelMapping.fromProto(in.getClosed()));
            case ENDED ->
                new GatewayFrame.Ended(
                        in.getEnded().getTransaction(),
                        ModelMapping.fromProto(in.getEnded().getOutcome()));
            case ANSWER -> fromAnswer(in.getAnswer());
            case KIND_NOT_SET -> throw new IllegalArgumentException("a frame is empty, or of an unknown kind");
        };
    }

    private static Open toOpen(GatewayFrame.Open open) {
        var out = Open.newBuilder()
                .setRequest(LinkMapping.toProto(open.request()))
                .setMayCreate(open.mayCreate())
                .setStoreKey(open.storeKey());
        Numbering numbering = open.numbering();
        if (numbering != null) {
            out.setNumbering(
                    FrameProto.Numbering.newBuilder().setLink(numbering.link()).setFirst(numbering.first()));
        }
        Arrays.stream(open.holding()).forEach(out::addHolding);
        Arrays.stream(open.returned()).forEach(out::addReturned);
        return out.build();
    }

    private static GatewayFrame.Open fromOpen(long link, Open in) {
        FrameProto.Numbering numbering = in.getNumbering();
        return new GatewayFrame.Open(
                link,
                LinkMapping.fromProto(in.getRequest()),
                in.getMayCreate(),
                in.getStoreKey(),
                in.hasNumbering() ? new Numbering(numbering.getLink(), numbering.getFirst()) : null,
                toArray(in.getHoldingList()),
                toArray(in.getReturnedList()));
    }

    private static long[] toArray(List<Long> values) {
        return values.stream().mapToLong(Long::longValue).toArray();
    }

    private static Answer toAnswer(GatewayFrame.Answer answer) {
        var out = Answer.newBuilder()
                .setCall(answer.call())
                .setResult(unsafeWrap(answer.result()))
                .setEvents(MessageMapping.toProto(answer.events()))
                .setCallersFault(answer.callersFault())
                .setUnknown(answer.unknown());
        Optional.ofNullable(answer.failure()).ifPresent(out::setFailure);
        return out.build();
    }

    private static GatewayFrame.Answer fromAnswer(Answer in) {
        return new GatewayFrame.Answer(
                in.getCall(),
                in.getResult().toByteArray(),
                MessageMapping.fromProto(in.getEvents()),
                in.hasFailure() ? in.getFailure() : null,
                in.getCallersFault(),
                in.getUnknown());
    }

    private static GatewayFrame.Welcome fromWelcome(Welcome in) {
        return new GatewayFrame.Welcome(
                in.getGroup(),
                in.getLeader(),
                each(in.getStoresList(), FrameMapping::fromDefined),
                each(in.getSubscriptionsList(), FrameMapping::fromSubscribed),
                fromShared(in.getUsers()));
    }

    private static Defined toDefined(GatewayFrame.Defined defined) {
        var out = Defined.newBuilder().setName(defined.name());
        Optional.ofNullable(defined.settings()).ifPresent(settings -> out.setSettings(ModelMapping.toProto(settings)));
        return out.build();
    }

    private static GatewayFrame.Defined fromDefined(Defined in) {
        return new GatewayFrame.Defined(
                in.getName(), in.hasSettings() ? ModelMapping.fromProto(in.getSettings()) : null);
    }

    private static Subscribed toSubscribed(GatewayFrame.Subscribed subscribed) {
        return Subscribed.newBuilder()
                .setChannel(subscribed.channel())
                .setSettings(ModelMapping.toProto(subscribed.settings()))
                .setEnded(subscribed.ended())
                .build();
    }

    private static GatewayFrame.Subscribed fromSubscribed(Subscribed in) {
        return new GatewayFrame.Subscribed(in.getChannel(), ModelMapping.fromProto(in.getSettings()), in.getEnded());
    }

    private static Shared toShared(GatewayFrame.Shared shared) {
        return Shared.newBuilder()
                .setVersion(shared.version())
                .addAllEntries(each(shared.entries(), ModelMapping::toProto))
                .build();
    }

    private static GatewayFrame.Shared fromShared(Shared in) {
        return new GatewayFrame.Shared(in.getVersion(), each(in.getEntriesList(), ModelMapping::fromProto));
    }
}
