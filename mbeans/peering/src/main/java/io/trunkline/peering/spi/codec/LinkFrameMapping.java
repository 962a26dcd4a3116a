package io.trunkline.peering.spi.codec;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;
import static io.trunkline.peering.spi.codec.LinkMapping.END_CAUSES;
import static io.trunkline.peering.spi.codec.LinkMapping.each;

import io.trunkline.messaging.spi.link.Publisher.Numbering;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Consumed;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Detach;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Empty;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Ended;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Flow;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Open;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Opened;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Piece;
import io.trunkline.peering.spi.codec.LinkProto.Frame.RollBack;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Room;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Send;
import io.trunkline.peering.spi.codec.LinkProto.Frame.SendLimits;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Settle;
import io.trunkline.peering.spi.codec.LinkProto.Frame.Update;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.RouterTarget;
import java.util.Arrays;

/** Converts each kind of {@link LinkFrame} to its protobuf message and back. The names without a prefix are protobuf's. */
public final class LinkFrameMapping {
    private static final Empty EMPTY = Empty.getDefaultInstance();
    private static final EnumMapping<LinkFrame.Role, Open.Role> ROLES =
            new EnumMapping<>(LinkFrame.Role.class, role -> switch (role) {
                case PUBLISH -> Open.Role.PUBLISH;
                case SUBSCRIBE -> Open.Role.SUBSCRIBE;
                case UNSUBSCRIBE -> Open.Role.UNSUBSCRIBE;
            });

    private LinkFrameMapping() {}

    public static LinkProto.Frame toProto(LinkFrame frame) {
        var out = LinkProto.Frame.newBuilder();
        if (frame instanceof LinkFrame.OfLink ofLink) {
            writeOfLink(ofLink, out.setLink(ofLink.link()));
        } else {
            writeOfConnection(frame, out);
        }
        return out.build();
    }

    private static void writeOfLink(LinkFrame.OfLink frame, LinkProto.Frame.Builder out) {
        if (frame instanceof LinkFrame.Send it) {
            out.setSend(Send.newBuilder()
                    .setTransaction(it.transaction())
                    .setFirstUnanswered(it.firstUnanswered())
                    .addAllMessages(MessageMapping.toRuns(it.messages())));
        } else if (frame instanceof LinkFrame.Update it) {
            out.setUpdate(Update.newBuilder()
                    .addAllReceipts(each(it.receipts(), LinkMapping::toProto))
                    .setCredit(it.credit()));
        } else if (frame instanceof LinkFrame.Deliver it) {
            out.setDeliver(MessageMapping.toProto(it.deliveries()));
        } else if (frame instanceof LinkFrame.Settle it) {
            out.setSettle(Settle.newBuilder()
                    .setTransaction(it.transaction())
                    .addAllSettlements(each(it.settlements(), LinkMapping::toProto)));
        } else if (frame instanceof LinkFrame.Consumed it) {
            out.setConsumed(Consumed.newBuilder()
                    .addAllSettlements(each(it.settlements(), LinkMapping::toProto))
                    .setCredit(it.credit()));
        } else if (frame instanceof LinkFrame.Flow it) {
            out.setFlow(Flow.newBuilder().setLimit(it.limit()).setDrain(it.drain()));
        } else if (frame instanceof LinkFrame.Written it) {
            out.setWrittenBytes(it.bytes());
        } else if (frame instanceof LinkFrame.Open it) {
            out.setOpen(toOpen(it));
        } else if (frame instanceof LinkFrame.Reserve it) {
            out.setReserveBytes(it.bytes());
        } else if (frame instanceof LinkFrame.ClientLost) {
            out.setClientLost(EMPTY);
        } else if (frame instanceof LinkFrame.Sync) {
            out.setSync(EMPTY);
        } else if (frame instanceof LinkFrame.Detach it) {
            out.setDetach(
                    Detach.newBuilder().setCause(END_CAUSES.toProto(it.cause())).setFirstUnsent(it.firstUnsent()));
        } else if (frame instanceof LinkFrame.Opened it) {
            out.setOpened(Opened.newBuilder()
                    .setStoreKey(it.storeKey())
                    .setPosition(it.position())
                    .setTransactional(it.transactional()));
        } else if (frame instanceof LinkFrame.Reserved) {
            out.setReserved(EMPTY);
        } else if (frame instanceof LinkFrame.Synced it) {
            out.setSynced(LinkMapping.toProto(it.outcome()));
        } else if (frame instanceof LinkFrame.Postponed it) {
            out.setPostponedEventId(it.eventId());
        } else if (frame instanceof LinkFrame.Drained it) {
            out.setDrainedLimit(it.limit());
        } else {
            out.setClosed(LinkMapping.toProto(((LinkFrame.Closed) frame).error()));
        }
    }

    private static void writeOfConnection(LinkFrame frame, LinkProto.Frame.Builder out) {
        if (frame instanceof LinkFrame.Piece it) {
            out.setPiece(Piece.newBuilder()
                    .setPlace(it.place())
                    .setMessageBytes(it.messageBytes())
                    .setContent(unsafeWrap(it.bytes())));
        } else if (frame instanceof LinkFrame.Room it) {
            out.setRoom(Room.newBuilder().setMemoryBytes(it.memoryBytes()).setStaleBytes(it.staleBytes()));
        } else if (frame instanceof LinkFrame.Commit it) {
            out.setCommitTransaction(it.transaction());
        } else if (frame instanceof LinkFrame.RollBack it) {
            out.setRollBack(
                    RollBack.newBuilder().setTransaction(it.transaction()).setCause(END_CAUSES.toProto(it.cause())));
        } else if (frame instanceof LinkFrame.Forget it) {
            out.setForgetTransaction(it.transaction());
        } else if (frame instanceof LinkFrame.SendLimits it) {
            out.setSendLimits(SendLimits.newBuilder()
                    .setWindowBytes(it.windowBytes())
                    .setLargestMessageBytes(it.largestMessageBytes()));
        } else {
            var it = (LinkFrame.Ended) frame;
            out.setEnded(
                    Ended.newBuilder().setTransaction(it.transaction()).setOutcome(LinkMapping.toProto(it.outcome())));
        }
    }

    /** Throws {@link IllegalArgumentException} for what is no frame. */
    public static LinkFrame fromProto(LinkProto.Frame in) {
        long link = in.getLink();
        return switch (in.getKindCase()) {
            case SEND -> fromSend(link, in.getSend());
            case UPDATE ->
                new LinkFrame.Update(
                        link,
                        each(in.getUpdate().getReceiptsList(), LinkMapping::fromProto),
                        in.getUpdate().getCredit());
            case CONSUMED ->
                new LinkFrame.Consumed(
                        link,
                        each(in.getConsumed().getSettlementsList(), LinkMapping::fromProto),
                        in.getConsumed().getCredit());
            case DELIVER -> new LinkFrame.Deliver(link, MessageMapping.fromProto(in.getDeliver()));
            case SETTLE ->
                new LinkFrame.Settle(
                        link,
                        in.getSettle().getTransaction(),
                        each(in.getSettle().getSettlementsList(), LinkMapping::fromProto));
            case FLOW ->
                new LinkFrame.Flow(link, in.getFlow().getLimit(), in.getFlow().getDrain());
            case WRITTEN_BYTES -> new LinkFrame.Written(link, in.getWrittenBytes());
            case PIECE -> fromPiece(in.getPiece());
            case ROOM ->
                new LinkFrame.Room(in.getRoom().getMemoryBytes(), in.getRoom().getStaleBytes());
            case OPEN -> fromOpen(link, in.getOpen());
            case RESERVE_BYTES -> new LinkFrame.Reserve(link, in.getReserveBytes());
            case CLIENT_LOST -> new LinkFrame.ClientLost(link);
            case SYNC -> new LinkFrame.Sync(link);
            case DETACH ->
                new LinkFrame.Detach(
                        link,
                        END_CAUSES.fromProto(in.getDetach().getCause()),
                        in.getDetach().getFirstUnsent());
            case COMMIT_TRANSACTION -> new LinkFrame.Commit(in.getCommitTransaction());
            case ROLL_BACK ->
                new LinkFrame.RollBack(
                        in.getRollBack().getTransaction(),
                        END_CAUSES.fromProto(in.getRollBack().getCause()));
            case FORGET_TRANSACTION -> new LinkFrame.Forget(in.getForgetTransaction());
            case SEND_LIMITS ->
                new LinkFrame.SendLimits(
                        in.getSendLimits().getWindowBytes(), in.getSendLimits().getLargestMessageBytes());
            case OPENED -> fromOpened(link, in.getOpened());
            case RESERVED -> new LinkFrame.Reserved(link);
            case SYNCED -> new LinkFrame.Synced(link, LinkMapping.fromProto(in.getSynced()));
            case POSTPONED_EVENT_ID -> new LinkFrame.Postponed(link, in.getPostponedEventId());
            case DRAINED_LIMIT -> new LinkFrame.Drained(link, in.getDrainedLimit());
            case CLOSED -> new LinkFrame.Closed(link, LinkMapping.fromProto(in.getClosed()));
            case ENDED ->
                new LinkFrame.Ended(
                        in.getEnded().getTransaction(),
                        LinkMapping.fromProto(in.getEnded().getOutcome()));
            case KIND_NOT_SET -> throw new IllegalArgumentException("a frame is empty, or of an unknown kind");
        };
    }

    private static LinkFrame fromSend(long link, Send in) {
        return new LinkFrame.Send(
                link, in.getTransaction(), in.getFirstUnanswered(), MessageMapping.fromRuns(in.getMessagesList()));
    }

    private static LinkFrame fromPiece(Piece in) {
        return new LinkFrame.Piece(
                in.getPlace(), in.getMessageBytes(), in.getContent().toByteArray());
    }

    private static LinkFrame fromOpened(long link, Opened in) {
        return new LinkFrame.Opened(link, in.getStoreKey(), in.getPosition(), in.getTransactional());
    }

    private static Open toOpen(LinkFrame.Open open) {
        var out = Open.newBuilder()
                .setRole(ROLES.toProto(open.role()))
                .setRequest(LinkMapping.toProto(open.request()))
                .setMayCreate(open.mayCreate())
                .setStoreKey(open.storeKey());
        Numbering numbering = open.numbering();
        if (numbering != null) {
            out.setNumbering(
                    LinkProto.Numbering.newBuilder().setLink(numbering.link()).setFirst(numbering.first()));
        }
        RouterTarget target = open.target();
        if (target != null) {
            out.setTarget(LinkProto.RouterTarget.newBuilder()
                    .setRouter(target.router())
                    .setHops(target.hops())
                    .setViaRoute(target.viaRoute())
                    .setRoutedAddress(target.routedAddress())
                    .setWaitsForConsumers(target.waitsForConsumers()));
        }
        Arrays.stream(open.holding()).forEach(out::addHolding);
        Arrays.stream(open.returned()).forEach(out::addReturned);
        return out.build();
    }

    private static LinkFrame fromOpen(long link, Open in) {
        LinkProto.Numbering numbering = in.getNumbering();
        LinkProto.RouterTarget to = in.getTarget();
        return new LinkFrame.Open(
                link,
                ROLES.fromProto(in.getRole()),
                LinkMapping.fromProto(in.getRequest()),
                in.hasTarget()
                        ? new RouterTarget(
                                to.getRouter(),
                                to.getHops(),
                                to.getViaRoute(),
                                to.getRoutedAddress(),
                                to.getWaitsForConsumers())
                        : null,
                in.getMayCreate(),
                in.getStoreKey(),
                in.hasNumbering() ? new Numbering(numbering.getLink(), numbering.getFirst()) : null,
                in.getHoldingList().stream().mapToLong(Long::longValue).toArray(),
                in.getReturnedList().stream().mapToLong(Long::longValue).toArray());
    }
}
