package io.trunkline.amqp.internal.peer;

import static io.trunkline.amqp.internal.socket.Sockets.reason;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.trunkline.amqp.internal.tls.TlsFailure;
import io.trunkline.amqp.internal.tls.TlsLayer;
import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.base.spi.secret.SecretProof;
import io.trunkline.messaging.spi.network.RouterTransport;
import io.trunkline.messaging.spi.network.RouterTransport.Endpoint;
import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.network.RouterTransport.Wire;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One connection between routers. The terminal hears of it once TLS or a {@link SecretProof} has shown that the other end
 * is a member. From then on each frame follows its length, in four bytes.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and its terminal hears of that.
final class PeerSocket extends ChannelInboundHandlerAdapter implements Wire {
    static final int HANDSHAKE_MILLIS = 10_000;

    private static final String PURPOSE = "router";

    /** The first byte of an AMQP listener's answer. */
    private static final byte AMQP = 'A';

    private static final String SPEAKS_AMQP =
            "the other end speaks AMQP; routers connect to port 7830, plus the node's port offset";

    private final Channel socket;
    private final Terminal terminal;
    private final BiConsumer<String, String> refused;
    private final Optional<ClusterSecret> secret;
    private final boolean dialling;
    private @Nullable SecretProof proof;
    private boolean heard;
    private String host = "";
    private List<byte[]> frames = new ArrayList<>();
    private byte @Nullable [] frame;
    private int filled;
    private int length;
    private int lengthBytes;
    private volatile String remote = "";
    private @Nullable String failure;

    /**
     * @param secret none under TLS
     * @param refused gets the host and the reason, if the other end is not admitted
     */
    PeerSocket(
            Channel socket,
            Terminal terminal,
            Optional<ClusterSecret> secret,
            boolean dialling,
            BiConsumer<String, String> refused) {
        this.secret = secret;
        this.dialling = dialling;
        this.refused = refused;
        this.socket = socket;
        this.terminal = terminal;
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        if (socket.remoteAddress() instanceof InetSocketAddress address) {
            host = address.getAddress().getHostAddress();
            remote = new Endpoint(host, address.getPort()).toString();
        }
        if (secret.isPresent()) {
            beginProof(secret.get());
        } else {
            context.pipeline().get(SslHandler.class).handshakeFuture().addListener(handshake -> {
                if (handshake.isSuccess()) {
                    terminal.opened(this);
                }
            });
        }
    }

    private void beginProof(ClusterSecret own) {
        Consumer<byte[]> out = bytes -> socket.writeAndFlush(Unpooled.wrappedBuffer(bytes));
        proof = dialling
                ? SecretProof.dial(own, PURPOSE, (InetSocketAddress) socket.remoteAddress(), out)
                : SecretProof.accept(own, PURPOSE, List.of((InetSocketAddress) socket.localAddress()), out);
        Future<?> deadline = socket.eventLoop()
                .schedule(
                        () -> {
                            if (proof != null) {
                                refuse("it did not prove the cluster's secret within " + HANDSHAKE_MILLIS + " ms");
                            }
                        },
                        HANDSHAKE_MILLIS,
                        TimeUnit.MILLISECONDS);
        socket.closeFuture().addListener(closed -> deadline.cancel(false));
    }

    private void readProof(SecretProof unfinished, byte next) {
        boolean first = !heard;
        heard = true;
        if (first && TlsLayer.beginsTls(next)) {
            // The other end tells from any answer in the clear that this one has no TLS.
            socket.writeAndFlush(Unpooled.copyInt(0));
            refuse("it uses TLS, and this node has no certificate; give it one from that cluster's authority");
        } else if (first && next == AMQP) {
            fail(SPEAKS_AMQP);
        } else {
            try {
                unfinished.read(next);
            } catch (ProtocolException e) {
                refuse(String.valueOf(e.getMessage()));
            }
        }
        if (unfinished.isComplete()) {
            proof = null;
            terminal.opened(this);
        }
    }

    private void refuse(String reason) {
        refused.accept(host, reason);
        fail(reason);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        try {
            while (failure == null && bytes.isReadable()) {
                if (proof != null) {
                    readProof(proof, bytes.readByte());
                } else if (frame == null) {
                    readLength(bytes.readUnsignedByte());
                } else {
                    fill(frame, bytes);
                }
            }
        } finally {
            bytes.release();
        }
    }

    private void readLength(int next) {
        length = length << Byte.SIZE | next;
        if (++lengthBytes < Integer.BYTES) {
            return;
        }
        if (length >>> (Integer.SIZE - Byte.SIZE) == AMQP) {
            fail(SPEAKS_AMQP);
        } else if (length < 1 || length > RouterTransport.FRAME_BYTES) {
            fail("the other end is no Trunkline router: it announced a frame of " + Integer.toUnsignedString(length)
                    + " bytes");
        } else {
            frame = new byte[length];
            filled = 0;
            lengthBytes = 0;
        }
    }

    private void fill(byte[] target, ByteBuf bytes) {
        int count = Math.min(bytes.readableBytes(), target.length - filled);
        bytes.readBytes(target, filled, count);
        filled += count;
        if (filled == target.length) {
            frames.add(target);
            frame = null;
        }
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        if (!frames.isEmpty()) {
            terminal.received(frames);
            frames = new ArrayList<>();
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        if (cause instanceof TlsFailure) {
            refused.accept(host, reason(cause));
        }
        fail(reason(cause));
    }

    private void fail(String reason) {
        failure = failure == null ? reason : failure;
        socket.close();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        channelReadComplete(context);
        terminal.closed(failure == null ? "the connection was closed" : failure);
    }

    @Override
    public String remote() {
        return remote;
    }

    @Override
    public void send(List<byte[]> outgoing, Runnable sent) {
        execute(() -> {
            int bytes = outgoing.stream().mapToInt(each -> each.length).sum();
            ByteBuf buffer = socket.alloc().ioBuffer(bytes + outgoing.size() * Integer.BYTES);
            outgoing.forEach(each -> buffer.writeInt(each.length).writeBytes(each));
            socket.writeAndFlush(buffer).addListener(write -> {
                if (write.isSuccess()) {
                    sent.run();
                } else {
                    fail(reason(write.cause()));
                }
            });
        });
    }

    @Override
    public void pause(boolean paused) {
        // Always as a task, so that a pause from the lane and a resumption from the core keep their order.
        execute(() -> socket.config().setAutoRead(!paused));
    }

    @Override
    public void close() {
        execute(socket::close);
    }

    @Override
    public void execute(Runnable task) {
        if (!socket.eventLoop().isShuttingDown()) {
            socket.eventLoop().execute(task);
        }
    }
}
