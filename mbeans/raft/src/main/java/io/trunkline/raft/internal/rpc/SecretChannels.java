package io.trunkline.raft.internal.rpc;

import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.RatisSettings;
import io.trunkline.security.spi.tls.NodeTls;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.Optional;
import org.apache.ratis.grpc.GrpcUtil;
import org.apache.ratis.thirdparty.io.grpc.netty.GrpcHttp2ConnectionHandler;
import org.apache.ratis.thirdparty.io.grpc.netty.InternalProtocolNegotiator.ProtocolNegotiator;
import org.apache.ratis.thirdparty.io.grpc.netty.InternalProtocolNegotiators;
import org.apache.ratis.thirdparty.io.grpc.netty.NettyServerBuilder;
import org.apache.ratis.thirdparty.io.netty.bootstrap.ChannelInitializerExtension;
import org.apache.ratis.thirdparty.io.netty.channel.Channel;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandler;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelInboundHandlerAdapter;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelOutboundHandlerAdapter;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelPipeline;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelPromise;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslHandler;
import org.apache.ratis.thirdparty.io.netty.util.AsciiString;

/**
 * Sets up both ends of every connection to a replication port. Each end gets a {@link VersionHandler}, and without TLS a
 * {@link SecretHandler}. Ratis builds its own gRPC clients and offers no way into them, so this is a service that Ratis's copy
 * of Netty calls for each new socket.
 */
public final class SecretChannels extends ChannelInitializerExtension {
    /** Marks the sockets that are ours. */
    private static final class PeerAddress extends InetSocketAddress {
        private static final long serialVersionUID = 1L;

        private final transient Optional<ClusterSecret> secret = secret();
        private final String name;

        PeerAddress(GroupPeer peer) {
            super(peer.host(), peer.port());
            name = peer.name();
        }
    }

    /** Must come before Ratis opens its first socket, when Netty reads the property. */
    static void enable() {
        System.setProperty(EXTENSIONS_SYSTEM_PROPERTY, "serviceload");
    }

    /** Nothing, if the node has TLS. */
    private static Optional<ClusterSecret> secret() {
        return NodeTls.current().isPresent() ? Optional.empty() : Optional.of(ClusterSecret.current());
    }

    /** What gRPC is to dial. */
    static InetSocketAddress addressOf(GroupPeer peer) {
        return new PeerAddress(peer);
    }

    public static NettyServerBuilder protect(NettyServerBuilder server) {
        enable();
        ProtocolNegotiator standard = RatisSettings.tls()
                .map(tls -> InternalProtocolNegotiators.serverTls(GrpcUtil.buildSslContextForServer(tls)))
                .orElseGet(InternalProtocolNegotiators::serverPlaintext);
        return server.protocolNegotiator(new AcceptingNegotiator(secret(), ConnectionEnd.accepting(), standard));
    }

    @Override
    public void postInitializeClientChannel(Channel channel) {
        channel.pipeline().addFirst(new ChannelOutboundHandlerAdapter() {
            @Override
            @SuppressWarnings("FutureReturnValueIgnored") // It is the promise.
            public void connect(
                    ChannelHandlerContext context, SocketAddress remote, SocketAddress local, ChannelPromise promise) {
                if (remote instanceof PeerAddress peer) {
                    addHandlers(context.pipeline(), peer.secret, ConnectionEnd.dialling(peer.name));
                }
                context.connect(remote, local, promise);
                context.pipeline().remove(this);
            }
        });
    }

    private static void addHandlers(ChannelPipeline pipeline, Optional<ClusterSecret> secret, ConnectionEnd end) {
        if (secret.isPresent()) {
            pipeline.addFirst(new VersionHandler(end), new SecretHandler(secret.get(), end));
            return;
        }
        // The version goes inside TLS. gRPC adds its TLS handler later, and that one is the first to write.
        pipeline.addFirst(new ChannelOutboundHandlerAdapter() {
            @Override
            @SuppressWarnings("FutureReturnValueIgnored") // It is the promise.
            public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
                pipeline.addAfter(pipeline.context(SslHandler.class).name(), null, new VersionHandler(end));
                context.write(message, promise);
                pipeline.remove(this);
            }
        });
    }

    private record AcceptingNegotiator(Optional<ClusterSecret> secret, ConnectionEnd end, ProtocolNegotiator standard)
            implements ProtocolNegotiator {
        @Override
        public AsciiString scheme() {
            return standard.scheme();
        }

        @Override
        public ChannelHandler newHandler(GrpcHttp2ConnectionHandler grpc) {
            return new ChannelInboundHandlerAdapter() {
                @Override
                public void handlerAdded(ChannelHandlerContext context) {
                    addHandlers(context.pipeline(), secret, end);
                    context.pipeline().replace(this, null, standard.newHandler(grpc));
                }
            };
        }

        @Override
        public void close() {
            standard.close();
        }
    }
}
