package io.trunkline.raft.internal.rpc;

import io.trunkline.raft.spi.RatisSettings;
import io.trunkline.raft.spi.Rpc;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.thirdparty.io.grpc.CallOptions;
import org.apache.ratis.thirdparty.io.grpc.Channel;
import org.apache.ratis.thirdparty.io.grpc.ManagedChannel;
import org.apache.ratis.thirdparty.io.grpc.Status;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyChannelBuilder;
import org.apache.ratis.thirdparty.io.grpc.stub.ClientCalls;

/** A connection to one peer's replication port. */
public final class PeerChannel implements AutoCloseable {
    private static final long LOOK_MILLIS = 250;
    private final String group;
    private final String peer;
    private final ManagedChannel channel;

    public PeerChannel(String group, String peer) {
        this.group = group;
        this.peer = peer;
        NettyChannelBuilder builder = NettyChannelBuilder.forTarget(
                        AddressBook.raftPeer(peer).getAddress())
                .proxyDetector(unused -> null)
                .disableRetry()
                .directExecutor()
                .flowControlWindow(RatisSettings.WINDOW_BYTES)
                .maxInboundMessageSize(RatisSettings.FRAME_BYTES);
        RatisSettings.tls()
                .ifPresentOrElse(
                        tls -> builder.sslContext(GrpcUtil.buildSslContextForClient(tls)), builder::usePlaintext);
        channel = builder.build();
    }

    public Channel grpc() {
        return channel;
    }

    public <Q, A> Future<A> ask(Rpc<Q, A> rpc, Q request, Duration patience) {
        CallOptions options = CallOptions.DEFAULT.withDeadlineAfter(patience.toMillis(), TimeUnit.MILLISECONDS);
        return ClientCalls.futureUnaryCall(channel.newCall(rpc.in(group), options), request);
    }

    /** Waits for the answer, as long as it is still {@code wanted}. A refusal is an {@link IllegalArgumentException}. */
    public <Q, A> A call(Rpc<Q, A> rpc, Q request, Duration patience, BooleanSupplier wanted) throws IOException {
        Future<A> answer = ask(rpc, request, patience);
        try {
            while (true) {
                try {
                    return answer.get(LOOK_MILLIS, TimeUnit.MILLISECONDS);
                } catch (TimeoutException e) {
                    if (!wanted.getAsBoolean()) {
                        throw new IOException(AddressBook.find(peer).name() + " no longer leads", e);
                    }
                }
            }
        } catch (ExecutionException e) {
            Status status = Status.fromThrowable(e);
            if (status.getCode() == Status.Code.INVALID_ARGUMENT) {
                throw new IllegalArgumentException(status.getDescription());
            }
            throw new IOException(AddressBook.find(peer).name() + ": " + status.getDescription(), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("the wait was interrupted", e);
        }
    }

    @Override
    public void close() {
        channel.shutdownNow();
    }
}
