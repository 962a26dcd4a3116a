package io.trunkline.cluster.internal.raft;

import io.trunkline.cluster.internal.wire.GatewayFrameCodec;
import io.trunkline.peering.spi.frame.FramePieces;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.raft.spi.FrameSink;
import io.trunkline.raft.spi.Rpc;
import io.trunkline.raft.spi.RpcStream;

/** A {@link PeerConnection} over a gRPC stream. The messages of the frames that wait there are charged by whoever sent them. */
record GrpcConnection(FrameSink<PeerFrame> stream) implements PeerConnection {
    static final RpcStream<PeerFrame> CALL = new RpcStream<>(
            Rpc.stream("Gateway", Rpc.marshaller(GatewayFrameCodec::encode, GatewayFrameCodec::decode)),
            FramePieces::split);

    /** Passes on what comes from the other side. */
    static FrameSink<PeerFrame> into(PeerConnection receiver) {
        return new FrameSink<>() {
            @Override
            public void send(PeerFrame frame) {
                receiver.send(frame);
            }

            @Override
            public void close() {
                receiver.close();
            }
        };
    }

    @Override
    public void send(PeerFrame frame) {
        stream.send(frame);
    }

    @Override
    public void close() {
        stream.close();
    }
}
