package io.trunkline.transport.internal;

import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.trunkline.base.spi.secret.SecretProof;
import io.trunkline.transport.internal.TransportHandshake.Reply;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketAddress;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** One outgoing socket, from dialling to its end. All but {@link #writeNow} belongs to the writer thread. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty returns a future from every call.
final class OutgoingConnection extends SimpleChannelInboundHandler<ByteBuf> {
    private final PeerSender peer;
    private final PeerSenders peers;
    private final SocketChannel socket;
    private final Channel channel;
    private @Nullable SecretProof proof;
    private boolean greeted;
    private boolean welcomed;
    private long recordsWritten;

    OutgoingConnection(PeerSender peer, PeerSenders peers) throws IOException {
        this.peer = peer;
        this.peers = peers;
        socket = SocketChannel.open();
        channel = new NioSocketChannel(socket);
    }

    void dial(SocketAddress target) {
        new Bootstrap()
                .group(peers.loop)
                .channelFactory(() -> channel)
                .disableResolver()
                .option(ChannelOption.ALLOCATOR, TransportFrames.ALLOCATOR)
                .option(ChannelOption.TCP_NODELAY, true)
                .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, (int) peers.limits.connectTimeoutMillis())
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel opened) {
                        peers.tls.ifPresent(tls -> {
                            opened.pipeline().addLast(new RecordCounter());
                            tls.secure(opened, true);
                        });
                        opened.pipeline().addLast(OutgoingConnection.this);
                    }
                })
                .connect(target, new InetSocketAddress(peers.localHost, 0))
                .addListener(dialled -> {
                    if (!dialled.isSuccess()) {
                        peer.failed(this, describe(dialled.cause()));
                    }
                });
    }

    boolean isEstablished() {
        return channel.isActive();
    }

    /** Writes what the socket takes without waiting, and returns how much that was. Nothing may be queued. */
    int writeNow(ByteBuf frame) {
        if (peers.tls.isPresent()) {
            // Only the writer thread can encrypt.
            return 0;
        }
        try {
            return socket.write(frame.nioBuffer());
        } catch (IOException e) {
            // The frame is queued instead, and the writer thread meets the same failure and reports it.
            return 0;
        }
    }

    ChannelFuture write(ByteBuf bytes) {
        return channel.write(bytes);
    }

    void flush() {
        channel.flush();
    }

    /** Changes whenever the socket takes more of a frame, even if the frame is far from complete. */
    long progressInFrame() {
        var pending = channel.unsafe().outboundBuffer();
        return recordsWritten + (pending == null ? 0 : pending.currentProgress());
    }

    void close() {
        channel.close();
    }

    @Override
    public void channelActive(ChannelHandlerContext context) {
        context.write(peers.handshake.greeting());
        proof = peers.handshake.proveAsDialler(channel);
        context.flush();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, ByteBuf in) throws ProtocolException {
        while (in.isReadable()) {
            if (greeted && proof != null && !proof.isComplete()) {
                proof.read(in.readByte());
            } else {
                take(Reply.of(in.readByte()));
            }
            if (greeted && !welcomed && (proof == null || proof.isComplete())) {
                welcomed = true;
                peer.welcomed(this);
            }
        }
    }

    private void take(Reply reply) throws ProtocolException {
        if (reply == Reply.FAREWELL) {
            peer.departed(this);
        } else if (reply == Reply.WELCOME && !greeted) {
            greeted = true;
        } else {
            throw new ProtocolException(reply.meaning);
        }
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        peer.failed(this, welcomed ? "the connection broke" : "the connection was closed during the handshake");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
        if (failure instanceof ProtocolException) {
            peers.problems.warn(peer, () -> "cannot talk to " + peer.address + ": " + describe(failure));
        }
        peer.failed(this, describe(failure));
    }

    /** Under TLS a frame leaves as many records. */
    private final class RecordCounter extends ChannelOutboundHandlerAdapter {
        @Override
        public void write(ChannelHandlerContext context, Object record, ChannelPromise promise) {
            context.write(record, promise.unvoid().addListener(written -> recordsWritten++));
        }
    }

    static String describe(Throwable failure) {
        return Objects.toString(failure.getMessage(), failure.toString());
    }
}
