package io.trunkline.amqp.internal.tls;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.trunkline.security.spi.tls.NodeTls;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;

/** Begins a socket's pipeline with TLS. The handlers after it get one {@link TlsFailure} if that fails. */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and its handler hears of that.
public final class TlsLayer extends ChannelInboundHandlerAdapter {
    /** AMQP's header for its TLS layer, which is the answer to a peer that begins in the clear. */
    public static final long TLS_HEADER = 0x414D_5150_0201_0000L;

    /** TLS's fatal alert of that name and a byte of padding, for a peer that does not speak AMQP either. */
    private static final long UNEXPECTED_MESSAGE = 0x15_0303_0002_020A_00L;

    private static final byte ALERT_RECORD = 21;
    private static final byte HANDSHAKE_RECORD = 22;
    private static final int CLOSE_MILLIS = 1_000;

    private boolean failed;

    private TlsLayer() {}

    /** For a port of clients, which log in with a password. */
    public static void forClient(Channel socket, NodeTls node, int handshakeMillis) {
        SSLEngine engine = node.context().createSSLEngine();
        engine.setUseClientMode(false);
        add(socket, engine, handshakeMillis);
    }

    /** Between routers, each of which shows a certificate from the authority. */
    public static void forRouter(Channel socket, NodeTls node, boolean dialling, int handshakeMillis) {
        SSLEngine engine = node.context().createSSLEngine();
        engine.setUseClientMode(dialling);
        engine.setNeedClientAuth(true);
        engine.setEnabledProtocols(new String[] {"TLSv1.3"});
        add(socket, engine, handshakeMillis);
    }

    /** Towards a broker, whose certificate must name the host. */
    public static void forBroker(Channel socket, SSLContext context, String host, int port, int handshakeMillis) {
        SSLEngine engine = context.createSSLEngine(host, port);
        engine.setUseClientMode(true);
        SSLParameters parameters = engine.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        engine.setSSLParameters(parameters);
        add(socket, engine, handshakeMillis);
    }

    private static void add(Channel socket, SSLEngine engine, int handshakeMillis) {
        var handler = new SslHandler(engine);
        handler.setHandshakeTimeoutMillis(handshakeMillis);
        handler.setCloseNotifyFlushTimeoutMillis(CLOSE_MILLIS);
        socket.pipeline().addLast(new Opening(), handler, new TlsLayer());
    }

    public static boolean beginsTls(int firstByte) {
        return firstByte == HANDSHAKE_RECORD || firstByte == ALERT_RECORD;
    }

    /** Ends the output as TLS wants it ended, if the socket has TLS, and then runs the next step. */
    public static void endOutput(Channel socket, Runnable next) {
        SslHandler handler = socket.pipeline().get(SslHandler.class);
        (handler == null ? socket.newSucceededFuture() : handler.closeOutbound()).addListener(done -> next.run());
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
        if (event instanceof SslHandshakeCompletionEvent end && end.cause() instanceof SSLException cause) {
            // The alert that says why is still to be written, and the handlers after this one will close the socket.
            context.channel().flush();
            exceptionCaught(context, TlsFailure.of(cause));
        } else {
            context.fireUserEventTriggered(event);
        }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable thrown) {
        Throwable cause = thrown instanceof DecoderException && thrown.getCause() instanceof SSLException inner
                ? TlsFailure.of(inner)
                : thrown;
        if (!failed) {
            failed = cause instanceof TlsFailure;
            context.fireExceptionCaught(cause);
        }
    }

    /** Looks at the first byte only. */
    private static final class Opening extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            var bytes = (ByteBuf) message;
            if (beginsTls(bytes.getByte(bytes.readerIndex()))) {
                context.pipeline().remove(this);
                context.fireChannelRead(bytes);
            } else {
                boolean amqp = bytes.readByte() == 'A';
                bytes.release();
                context.writeAndFlush(Unpooled.copyLong(amqp ? TLS_HEADER : UNEXPECTED_MESSAGE));
                context.fireExceptionCaught(new TlsFailure("it does not use TLS, and this end does"));
            }
        }
    }
}
