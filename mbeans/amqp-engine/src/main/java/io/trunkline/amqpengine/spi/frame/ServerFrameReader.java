package io.trunkline.amqpengine.spi.frame;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.EncodingCodes;
import org.apache.qpid.protonj2.engine.EmptyEnvelope;
import org.apache.qpid.protonj2.engine.Engine;
import org.apache.qpid.protonj2.engine.EngineHandler;
import org.apache.qpid.protonj2.engine.EngineHandlerContext;
import org.apache.qpid.protonj2.engine.EngineSaslDriver.SaslState;
import org.apache.qpid.protonj2.engine.IncomingAMQPEnvelope;
import org.apache.qpid.protonj2.engine.exceptions.EngineStateException;
import org.apache.qpid.protonj2.engine.impl.ProtonEngine;
import org.apache.qpid.protonj2.engine.impl.ProtonFrameDecodingHandler;
import org.apache.qpid.protonj2.engine.impl.ProtonFrameEncodingHandler;
import org.apache.qpid.protonj2.engine.impl.ProtonPerformativeHandler;
import org.apache.qpid.protonj2.engine.impl.sasl.ProtonSaslHandler;
import org.apache.qpid.protonj2.types.transport.AmqpError;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.jspecify.annotations.Nullable;

/**
 * Turns a connection's bytes into performatives. It gives ProtonJ2's engine one frame at a time, without its payload, so
 * that a value cannot reach past its end, and reading can stop between any two frames.
 */
public final class ServerFrameReader {
    private static final ThreadLocal<byte[]> SCRATCH =
            ThreadLocal.withInitial(() -> new byte[FrameFormat.MOST_FRAME_BYTES]);

    private enum Stage {
        FIRST_HEADER,
        SASL,
        SECOND_HEADER,
        AMQP
    }

    /** Gets the performatives. */
    public interface Receiver {
        /** Takes over the payload. Returns false, having done nothing, to be offered the frame again later. */
        boolean receive(int channel, Performative performative, byte[] payload);
    }

    private final AmqpFrameWriter output;
    private final int frameBytes;
    private final boolean needsLogin;
    private final SaslServerExchange.Login login;
    private final FrameFormat.NestingCheck nesting;
    private final byte[] scratch = SCRATCH.get();
    private Stage stage = Stage.FIRST_HEADER;
    private @Nullable Engine engine;
    private int scratchBytes;

    private @Nullable Performative performative;

    /** To be made and used on one lane. */
    public ServerFrameReader(
            AmqpFrameWriter output,
            int frameBytes,
            boolean needsLogin,
            SaslServerExchange.Login login,
            FrameFormat.NestingCheck nesting) {
        this.nesting = nesting;
        this.needsLogin = needsLogin;
        this.login = login;
        this.output = output;
        this.frameBytes = frameBytes;
    }

    /** Whether AMQP's own headers have been exchanged, so that an error can be sent. */
    public boolean speaksAmqp() {
        return stage == Stage.AMQP;
    }

    /** Reads a header or a frame. Returns false if it is not all there, or if the receiver has put it off. */
    public boolean read(ByteBuf in, Receiver receiver) {
        if (in.readableBytes() < FrameFormat.HEADER_BYTES) {
            return false;
        }
        if (stage == Stage.FIRST_HEADER || stage == Stage.SECOND_HEADER) {
            readHeader(in);
            return true;
        }
        int size = checkFrame(in);
        if (in.readableBytes() < size) {
            return false;
        }
        int start = in.readerIndex();
        int bodyOffset = FrameFormat.bodyOffset(in);
        int end = FrameFormat.performativeEnd(in, start + bodyOffset, start + size, nesting);
        in.getBytes(start, scratch, 0, end - start);
        performative = stage == Stage.AMQP ? PlainTransferDecoder.decode(scratch, bodyOffset, end - start) : null;
        if (performative == null) {
            ByteBuffer.wrap(scratch).putInt(end - start);
            ingest(end - start);
        }
        Performative decoded = performative;
        performative = null;
        if (stage == Stage.SASL) {
            followSasl();
        } else if (decoded != null) {
            byte[] payload = new byte[start + size - end];
            in.getBytes(end, payload);
            if (!receiver.receive(FrameFormat.channel(in), decoded, payload)) {
                return false;
            }
        }
        in.skipBytes(size);
        return true;
    }

    /** Whether the frame being received has this number as a timestamp, which ProtonJ2 decodes to a plain long. */
    public boolean hasTimestamp(long millis) {
        var frame = ByteBuffer.wrap(scratch);
        for (int i = 0; i + Long.BYTES < scratchBytes; i++) {
            if (scratch[i] == EncodingCodes.TIMESTAMP && frame.getLong(i + 1) == millis) {
                return true;
            }
        }
        return false;
    }

    private void readHeader(ByteBuf in) {
        long header = in.getLong(in.readerIndex());
        boolean first = stage == Stage.FIRST_HEADER;
        boolean sasl = first && header == FrameFormat.SASL_HEADER;
        if (first && !sasl && needsLogin) {
            output.protocolHeader(FrameFormat.SASL_HEADER);
            throw new ProtocolViolation(
                    AmqpError.UNAUTHORIZED_ACCESS, "beyond loopback a client must log in, with SASL PLAIN");
        }
        if (!sasl && header != FrameFormat.AMQP_HEADER) {
            boolean offerSasl = first && in.getByte(in.readerIndex() + 4) != 0;
            output.protocolHeader(offerSasl ? FrameFormat.SASL_HEADER : FrameFormat.AMQP_HEADER);
            throw FrameFormat.framing("the protocol header %016x is not that of AMQP 1.0".formatted(header));
        }
        if (first) {
            engine = newEngine(sasl);
        }
        in.readBytes(scratch, 0, FrameFormat.HEADER_BYTES);
        ingest(FrameFormat.HEADER_BYTES);
        stage = sasl ? Stage.SASL : Stage.AMQP;
    }

    private Engine newEngine(boolean sasl) {
        var made = new ProtonEngine();
        var exchange = new SaslServerExchange(login, needsLogin);
        made.pipeline().addLast("amqp", new ProtonPerformativeHandler()).addLast("capture", new Capture());
        if (sasl) {
            made.pipeline().addLast("sasl", new ProtonSaslHandler()).addLast("challenge", exchange);
            made.saslDriver().server().setListener(exchange);
        }
        made.pipeline()
                .addLast("frame-decoder", new ProtonFrameDecodingHandler())
                .addLast("frame-encoder", new ProtonFrameEncodingHandler());
        made.outputConsumer(frame -> output.write(copy(frame)));
        // A failure also comes out of ingest, and is dealt with there.
        made.errorHandler(failed -> {});
        made.start().setMaxFrameSize(frameBytes);
        return made;
    }

    /** Due whenever an outcome may have been sent. */
    public void followSasl() {
        SaslState state = requireNonNull(engine).saslDriver().getSaslState();
        if (state == SaslState.AUTHENTICATED) {
            stage = Stage.SECOND_HEADER;
        } else if (state == SaslState.AUTHENTICATION_FAILED) {
            throw new ProtocolViolation(
                    AmqpError.UNAUTHORIZED_ACCESS,
                    "the login has failed; SASL takes " + (needsLogin ? "" : "ANONYMOUS, or ")
                            + "PLAIN with a user's name and password");
        }
    }

    private int checkFrame(ByteBuf in) {
        int size = FrameFormat.checkedSize(in, stage == Stage.SASL ? SaslServerExchange.FRAME_BYTES : frameBytes);
        int type = FrameFormat.type(in);
        if (type != (stage == Stage.SASL ? FrameFormat.SASL_TYPE : FrameFormat.AMQP_TYPE)) {
            throw FrameFormat.framing("a frame of type " + type + " cannot come here");
        }
        return size;
    }

    private void ingest(int size) {
        scratchBytes = size;
        try {
            requireNonNull(engine).ingest(new ProtonByteArrayBuffer(scratch, 0, size, size).setWriteOffset(size));
        } catch (EngineStateException e) {
            Throwable cause = e;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            throw FrameFormat.undecodable(cause.getMessage());
        }
    }

    private static byte[] copy(ProtonBuffer buffer) {
        byte[] bytes = new byte[buffer.getReadableBytes()];
        buffer.readBytes(bytes, 0, bytes.length);
        return bytes;
    }

    /** Takes each performative out of the engine before its endpoints see it. */
    private final class Capture implements EngineHandler {
        @Override
        public void handleRead(EngineHandlerContext context, IncomingAMQPEnvelope envelope) {
            if (envelope instanceof EmptyEnvelope) {
                return;
            }
            performative = envelope.getBody();
            envelope.release();
        }
    }
}
