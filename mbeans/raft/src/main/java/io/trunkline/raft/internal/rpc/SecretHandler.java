package io.trunkline.raft.internal.rpc;

import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.base.spi.secret.SecretProof;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.nio.channels.ClosedChannelException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.ratis.thirdparty.io.netty.buffer.ByteBuf;
import org.apache.ratis.thirdparty.io.netty.buffer.Unpooled;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelDuplexHandler;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelPromise;
import org.apache.ratis.thirdparty.io.netty.channel.PendingWriteQueue;
import org.jspecify.annotations.Nullable;

/** Holds gRPC's bytes back until a {@link SecretProof} is complete, and then leaves the pipeline, so it costs nothing more. */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and gRPC hears of that.
final class SecretHandler extends ChannelDuplexHandler {
    private static final String PURPOSE = "replication";
    private static final long DEADLINE_SECONDS = 10;

    private final ClusterSecret secret;
    private final ConnectionEnd end;

    @SuppressWarnings("NullAway.Init") // set when the handler is added
    private PendingWriteQueue held;

    private @Nullable SecretProof proof;
    private @Nullable Future<?> deadline;

    SecretHandler(ClusterSecret secret, ConnectionEnd end) {
        this.secret = secret;
        this.end = end;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
        held = new PendingWriteQueue(context);
        begin(context);
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        begin(context);
        context.fireChannelActive();
    }

    private void begin(ChannelHandlerContext context) {
        if (proof != null || !context.channel().isActive()) {
            return;
        }
        Consumer<byte[]> out = bytes -> context.writeAndFlush(Unpooled.wrappedBuffer(bytes));
        proof = end.isDialling()
                ? SecretProof.dial(
                        secret, PURPOSE, (InetSocketAddress) context.channel().remoteAddress(), out)
                : SecretProof.accept(
                        secret,
                        PURPOSE,
                        List.of((InetSocketAddress) context.channel().localAddress()),
                        out);
        deadline = context.executor()
                .schedule(
                        () -> {
                            context.close();
                        },
                        DEADLINE_SECONDS,
                        TimeUnit.SECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf in = (ByteBuf) message;
        try {
            while (proof != null && !proof.isComplete() && in.isReadable()) {
                proof.read(in.readByte());
            }
            if (proof != null && proof.isComplete()) {
                held.removeAndWriteAll();
                context.flush().pipeline().remove(this);
                if (in.isReadable()) {
                    context.fireChannelRead(in.retain());
                }
            }
        } catch (ProtocolException e) {
            end.logRefusal(context, e);
            context.fireExceptionCaught(e);
            held.removeAndFailAll(e);
            context.close();
        } finally {
            in.release();
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        held.add(message, promise);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        if (!held.isEmpty()) {
            held.removeAndFailAll(new ClosedChannelException());
        }
        if (deadline != null) {
            deadline.cancel(false);
        }
    }
}
