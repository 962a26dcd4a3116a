package io.trunkline.transport.internal;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.trunkline.transport.internal.TransportHandshake.Reply;
import java.net.ProtocolException;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/** Mutual TLS below the transport's own handshake. Whoever has a certificate that the context trusts is a peer. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty returns a future from every call.
public record TransportTls(Supplier<SSLContext> contexts) {
    private static final int FIRST_RECORD_TYPE = 20;
    private static final int LAST_RECORD_TYPE = 23;

    static boolean beginsRecord(byte first) {
        return first >= FIRST_RECORD_TYPE && first <= LAST_RECORD_TYPE;
    }

    /** Comes first in a pipeline. The handlers after it get a refusal as a {@link ProtocolException}. */
    void secure(Channel connection, boolean dialling) {
        SSLEngine engine = contexts.get().createSSLEngine();
        engine.setUseClientMode(dialling);
        engine.setNeedClientAuth(true);
        engine.setEnabledProtocols(new String[] {"TLSv1.3"});
        var handler = new SslHandler(engine);
        // stall_timeout covers the handshake, and a peer that does not read must not delay a close.
        handler.setHandshakeTimeoutMillis(0);
        handler.setCloseNotifyFlushTimeoutMillis(1);
        connection.pipeline().addLast(new FirstByte(dialling), handler, new Refusal());
    }

    /** Tells a peer without TLS so, in the words that it understands. */
    private static final class FirstByte extends ChannelInboundHandlerAdapter {
        private final boolean dialling;

        FirstByte(boolean dialling) {
            this.dialling = dialling;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object received) throws ProtocolException {
            ByteBuf in = (ByteBuf) received;
            if (beginsRecord(in.getByte(in.readerIndex()))) {
                context.pipeline().remove(this);
                context.fireChannelRead(in);
                return;
            }
            in.release();
            if (!dialling) {
                context.writeAndFlush(Reply.TLS_ON_ONE_END.encode());
            }
            throw new ProtocolException(
                    "it does not use TLS, and this node does; it needs a certificate from this cluster's authority");
        }
    }

    private static final class Refusal extends ChannelInboundHandlerAdapter {
        private boolean reported;

        @Override
        public void userEventTriggered(ChannelHandlerContext context, Object event) {
            if (event instanceof SslHandshakeCompletionEvent end && end.cause() instanceof SSLException failure) {
                report(context, failure);
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable failure) {
            if (failure.getCause() instanceof SSLException cause) {
                report(context, cause);
            } else if (!reported) {
                context.fireExceptionCaught(failure);
            }
        }

        private void report(ChannelHandlerContext context, SSLException failure) {
            if (!reported) {
                reported = true;
                // Sends the alert that tells the peer, before the next handler closes the connection.
                context.flush();
                context.fireExceptionCaught(new ProtocolException(explain(failure)));
            }
        }

        private static String explain(SSLException failure) {
            String text = OutgoingConnection.describe(failure);
            if (text.matches(".*Received fatal alert: .*(certificate|unknown_ca).*")) {
                return "it refused this node's certificate; both need a valid one from the same authority";
            }
            return "TLS failed, as " + text.replaceFirst("^\\(\\w+\\) ", "");
        }
    }
}
