package io.trunkline.cluster.internal.raft;

import io.trunkline.cluster.internal.protocol.FramePieces;
import io.trunkline.cluster.internal.protocol.GatewayFrame;
import io.trunkline.cluster.internal.protocol.LeaderConnection;
import io.trunkline.cluster.internal.wire.GatewayFrameCodec;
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
 * A {@link LeaderConnection} over a gRPC stream. gRPC copies what it is given into direct memory without a bound, so frames wait here
 * unencoded until it is ready. Their messages are charged by whoever sent them.
 */
final class GrpcConnection implements LeaderConnection {
    static final Rpc<GatewayFrame, GatewayFrame> CALL =
            Rpc.stream("Line", Rpc.marshaller(GatewayFrameCodec::encode, GatewayFrameCodec::decode));

    /** gRPC is ready while it holds less than this. */
    static final int READY_BYTES = 1 << 20;

    private final Deque<Iterator<GatewayFrame>> waiting = new ArrayDeque<>();

    private @Nullable CallStreamObserver<GatewayFrame> out;

    /** Due before the call starts, or on a server before its handler returns. */
    synchronized void open(CallStreamObserver<GatewayFrame> stream) {
        out = stream;
        stream.setOnReadyHandler(this::write);
    }

    /** Passes on what comes from the other side. On a client, it also opens this connection. */
    StreamObserver<GatewayFrame> into(LeaderConnection receiver, Consumer<Throwable> broken) {
        return new ClientResponseObserver<GatewayFrame, GatewayFrame>() {
            @Override
            public void beforeStart(ClientCallStreamObserver<GatewayFrame> stream) {
                open(stream);
            }

            @Override
            public void onNext(GatewayFrame frame) {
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
    public synchronized void send(GatewayFrame frame) {
        if (out != null) {
            waiting.add(FramePieces.split(frame));
            write();
        }
    }

    private synchronized void write() {
        try {
            while (out != null && !waiting.isEmpty() && out.isReady()) {
                GatewayFrame next = waiting.element().next();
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
        StreamObserver<GatewayFrame> closing = out;
        out = null;
        waiting.clear();
        if (closing != null) {
            closing.onError(
                    Status.ABORTED.withDescription("the connection was closed").asException());
        }
    }
}
