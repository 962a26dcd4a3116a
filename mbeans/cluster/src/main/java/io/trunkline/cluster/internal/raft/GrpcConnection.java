package io.trunkline.cluster.internal.raft;

import io.trunkline.cluster.internal.wire.GatewayFrameCodec;
import io.trunkline.peering.spi.frame.FramePieces;
import io.trunkline.peering.spi.frame.PeerConnection;
import io.trunkline.peering.spi.frame.PeerFrame;
import io.trunkline.raft.spi.Rpc;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.function.Consumer;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.CallStreamObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCallStreamObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientResponseObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.jspecify.annotations.Nullable;

/**
 * A {@link PeerConnection} over a gRPC stream. gRPC copies what it is given into direct memory without a bound, so frames wait here
 * unencoded until it is ready. Their messages are charged by whoever sent them.
 */
final class GrpcConnection implements PeerConnection {
    static final Rpc<PeerFrame, PeerFrame> CALL =
            Rpc.stream("Gateway", Rpc.marshaller(GatewayFrameCodec::encode, GatewayFrameCodec::decode));

    /** gRPC is ready while it holds less than this. */
    static final int READY_BYTES = 1 << 20;

    private final Deque<Iterator<PeerFrame>> waiting = new ArrayDeque<>();

    private @Nullable CallStreamObserver<PeerFrame> out;

    /** Due before the call starts, or on a server before its handler returns. */
    synchronized void open(CallStreamObserver<PeerFrame> stream) {
        out = stream;
        stream.setOnReadyHandler(this::write);
    }

    /** Passes on what comes from the other side. On a client, it also opens this connection. */
    StreamObserver<PeerFrame> into(PeerConnection receiver, Consumer<Throwable> broken) {
        return new ClientResponseObserver<PeerFrame, PeerFrame>() {
            @Override
            public void beforeStart(ClientCallStreamObserver<PeerFrame> stream) {
                open(stream);
            }

            @Override
            public void onNext(PeerFrame frame) {
                receiver.send(frame);
            }

            @Override
            public void onError(Throwable failure) {
                broken.accept(failure);
                receiver.close();
            }

            @Override
            public void onCompleted() {
                receiver.close();
            }
        };
    }

    @Override
    public synchronized void send(PeerFrame frame) {
        if (out != null) {
            waiting.add(FramePieces.split(frame));
            write();
        }
    }

    private synchronized void write() {
        try {
            while (out != null && !waiting.isEmpty() && out.isReady()) {
                PeerFrame next = waiting.element().next();
                if (!waiting.element().hasNext()) {
                    waiting.remove();
                }
                out.onNext(next);
            }
        } catch (RuntimeException e) {
            // A frame that is missing must not be followed by others.
            close();
        }
    }

    @Override
    public synchronized void close() {
        StreamObserver<PeerFrame> closing = out;
        out = null;
        waiting.clear();
        if (closing != null) {
            closing.onError(
                    Status.ABORTED.withDescription("the connection was closed").asException());
        }
    }
}
