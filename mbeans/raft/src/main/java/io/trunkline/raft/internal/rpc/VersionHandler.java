package io.trunkline.raft.internal.rpc;

import io.trunkline.raft.spi.Rpc;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import org.apache.ratis.thirdparty.io.netty.buffer.ByteBuf;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelDuplexHandler;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelHandlerContext;
import org.apache.ratis.thirdparty.io.netty.channel.ChannelPromise;

/**
 * Begins each direction of a connection with {@code TRNR} and the version, and passes nothing on from a node of another
 * version. Ratis's own calls carry no version of ours, so voters of two releases would otherwise elect a leader together.
 * Neither end waits for the other, and the handler leaves the pipeline once the versions agree.
 *
 * <p>These five bytes follow the TLS handshake, or come before the proof of the secret. gRPC follows. Version 1 begins with
 * gRPC at once.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A socket that fails ends up closed, and gRPC hears of that.
final class VersionHandler extends ChannelDuplexHandler {
    private static final int MAGIC = 0x54524E52;

    // Version 1 had no greeting, and began with HTTP/2: a client with its preface, a server with a frame of settings.
    private static final int HTTP2_PREFACE = 0x50524920;
    private static final int HTTP2_SETTINGS = 0x00000004;
    private static final int HTTP2_SHORT_LENGTH = 0x0000FF00;

    private final ConnectionEnd end;
    private final ByteBuffer heard = ByteBuffer.allocate(Integer.BYTES + 1);
    private boolean greeted;

    VersionHandler(ConnectionEnd end) {
        this.end = end;
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        greet(context);
        context.write(message, promise);
    }

    private void greet(ChannelHandlerContext context) {
        if (!greeted) {
            greeted = true;
            context.write(
                    context.alloc().buffer(heard.capacity()).writeInt(MAGIC).writeByte(Rpc.VERSION));
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf in = (ByteBuf) message;
        try {
            while (heard.hasRemaining() && in.isReadable()) {
                if (!heard.put(in.readByte()).hasRemaining()) {
                    admit(context, in);
                }
            }
        } catch (ProtocolException e) {
            end.logRefusal(context, e);
            // A server's gRPC would log it too, each time.
            if (end.isDialling()) {
                context.fireExceptionCaught(e);
            }
            context.close();
        } finally {
            in.release();
        }
    }

    private void admit(ChannelHandlerContext context, ByteBuf rest) throws ProtocolException {
        // Also to a node that is refused, so that it can name this version.
        greet(context);
        context.flush();
        int version = otherVersion();
        if (version != Rpc.VERSION) {
            throw new VersionMismatchException(version);
        }
        context.pipeline().remove(this);
        if (rest.isReadable()) {
            context.fireChannelRead(rest.retain());
        }
    }

    private int otherVersion() throws ProtocolException {
        int opening = heard.getInt(0);
        if (opening == MAGIC) {
            return Byte.toUnsignedInt(heard.get(Integer.BYTES));
        }
        if (opening == HTTP2_PREFACE || (opening & ~HTTP2_SHORT_LENGTH) == HTTP2_SETTINGS) {
            return 1;
        }
        throw new ProtocolException(
                "it did not begin with the version of the replication protocol, so it is no Trunkline node, or only one of"
                        + " the two uses TLS; give certificates to all nodes or to none");
    }
}
