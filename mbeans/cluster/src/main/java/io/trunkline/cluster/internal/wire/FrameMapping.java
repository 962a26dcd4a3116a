package io.trunkline.cluster.internal.wire;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;
import static io.trunkline.peering.spi.codec.LinkMapping.each;

import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Answer;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Call;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Defined;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Empty;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Shared;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Subscribed;
import io.trunkline.cluster.internal.wire.FrameProto.Frame.Welcome;
import io.trunkline.peering.spi.codec.LinkFrameMapping;
import io.trunkline.peering.spi.codec.MessageMapping;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.frame.PeerFrame;
import java.util.Optional;

/** Converts each kind of {@link GatewayFrame} to its protobuf message and back. The names without a prefix are protobuf's. */
final class FrameMapping {

    private FrameMapping() {}

    static FrameProto.Frame toProto(PeerFrame frame) {
        var out = FrameProto.Frame.newBuilder();
        if (frame instanceof LinkFrame it) {
            out.setOfLinks(LinkFrameMapping.toProto(it));
        } else if (frame instanceof GatewayFrame.Beat) {
            out.setBeat(Empty.getDefaultInstance());
        } else if (frame instanceof GatewayFrame.Hello it) {
            out.setHelloGateway(it.gateway());
        } else if (frame instanceof GatewayFrame.Call it) {
            out.setCall(Call.newBuilder().setCall(it.call()).setRequest(unsafeWrap(it.request())));
        } else if (frame instanceof GatewayFrame.Received it) {
            out.setReceivedCall(it.call());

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

        } else {
            out.setAnswer(toAnswer((GatewayFrame.Answer) frame));
        }
        return out.build();
    }

    static PeerFrame fromProto(FrameProto.Frame in) {
        return switch (in.getKindCase()) {
            case OF_LINKS -> LinkFrameMapping.fromProto(in.getOfLinks());
            case BEAT -> new GatewayFrame.Beat();
            case HELLO_GATEWAY -> new GatewayFrame.Hello(in.getHelloGateway());
            case CALL ->
                new GatewayFrame.Call(
                        in.getCall().getCall(), in.getCall().getRequest().toByteArray());
            case RECEIVED_CALL -> new GatewayFrame.Received(in.getReceivedCall());
            case WELCOME -> fromWelcome(in.getWelcome());
            case DEFINED -> fromDefined(in.getDefined());
            case SUBSCRIBED -> fromSubscribed(in.getSubscribed());
            case SHARED -> fromShared(in.getShared());
            case ANSWER -> fromAnswer(in.getAnswer());
            case KIND_NOT_SET -> throw new IllegalArgumentException("a frame is empty, or of an unknown kind");
        };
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
