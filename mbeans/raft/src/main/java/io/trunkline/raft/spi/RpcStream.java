package io.trunkline.raft.spi;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.ServerMethodDefinition;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.stub.CallStreamObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCallStreamObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientResponseObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCallStreamObserver;
import org.apache.ratis.thirdparty.io.grpc.stub.ServerCalls;
import org.apache.ratis.thirdparty.io.grpc.stub.StreamObserver;
import org.jspecify.annotations.Nullable;

/**
 * A call that carries frames in both directions. gRPC copies what it is given into direct memory without a bound, so frames wait
 * unencoded until it is ready. Whoever sends them must bound them.
 *
 * @param pieces splits a frame into those that travel
 */
public record RpcStream<T>(Rpc<T, T> rpc, Function<T, Iterator<T>> pieces) {
    /** gRPC is ready while it holds less than this. */
    private static final int READY_BYTES = 1 << 20;

    /** Returns the way to the node. What comes from there goes to the {@code receiver}, on a thread of the transport. */
    public FrameSink<T> dial(Channel node, String group, FrameSink<T> receiver, Consumer<Throwable> failed) {
        var outgoing = new StreamEnd();
        ClientCalls.asyncBidiStreamingCall(
                node.newCall(rpc.in(group), CallOptions.DEFAULT.withOnReadyThreshold(READY_BYTES)),
                outgoing.into(receiver, failed));
        return outgoing;
    }

    /** The {@code acceptor} is given the way to each caller. It returns the end that takes the caller's frames, or nothing to hang up. */
    public ServerMethodDefinition<T, T> serve(String group, Function<FrameSink<T>, Optional<FrameSink<T>>> acceptor) {
        return ServerMethodDefinition.create(rpc.in(group), ServerCalls.asyncBidiStreamingCall(toCaller -> {
            var stream = (ServerCallStreamObserver<T>) toCaller;
            // Without a handler, sending on a cancelled call throws.
            stream.setOnCancelHandler(() -> {});
            stream.setOnReadyThreshold(READY_BYTES);
            var outgoing = new StreamEnd();
            outgoing.open(stream);
            Optional<FrameSink<T>> receiver = acceptor.apply(outgoing);
            if (receiver.isEmpty()) {
                outgoing.close();
            }
            return outgoing.into(receiver.orElse(outgoing), unused -> {});
        }));
    }

    private final class StreamEnd implements FrameSink<T> {
        private final Deque<Iterator<T>> waiting = new ArrayDeque<>();
        private @Nullable CallStreamObserver<T> out;

        /** Due before the call starts, or on a server before its handler returns. */
        synchronized void open(CallStreamObserver<T> stream) {
            out = stream;
            stream.setOnReadyHandler(this::write);
        }

        /** Passes on what comes from the other side. On a client, it also opens this end. */
        StreamObserver<T> into(FrameSink<T> receiver, Consumer<Throwable> broken) {
            return new ClientResponseObserver<T, T>() {
                @Override
                public void beforeStart(ClientCallStreamObserver<T> stream) {
                    open(stream);
                }

                @Override
                public void onNext(T frame) {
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
        public synchronized void send(T frame) {
            if (out != null) {
                waiting.add(pieces.apply(frame));
                write();
            }
        }

        private synchronized void write() {
            try {
                while (out != null && !waiting.isEmpty() && out.isReady()) {
                    T next = waiting.element().next();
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
            StreamObserver<T> closing = out;
            out = null;
            waiting.clear();
            if (closing != null) {
                closing.onError(Status.ABORTED
                        .withDescription("the connection was closed")
                        .asException());
            }
        }
    }
}
