package io.trunkline.amqp.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.engine.EngineHandler;
import org.apache.qpid.protonj2.engine.EngineHandlerContext;
import org.apache.qpid.protonj2.engine.SASLEnvelope;
import org.apache.qpid.protonj2.engine.sasl.SaslOutcome;
import org.apache.qpid.protonj2.engine.sasl.SaslServerContext;
import org.apache.qpid.protonj2.engine.sasl.SaslServerListener;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslChallenge;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslResponse;
import org.apache.qpid.protonj2.types.transport.AMQPHeader;
import org.jspecify.annotations.Nullable;

/** There are no users, so every client is anonymous. PLAIN is for those that will not go on without giving a name. */
final class Sasl implements SaslServerListener, EngineHandler {
    static final int FRAME_BYTES = 4096;

    private static final Symbol ANONYMOUS = Symbol.valueOf("ANONYMOUS");
    private static final Symbol PLAIN = Symbol.valueOf("PLAIN");

    private boolean challenged;

    /** ProtonJ2 refuses to send an outcome after a challenge, so it sees only the init, with the response filled in. */
    @Override
    public void handleRead(EngineHandlerContext context, SASLEnvelope envelope) {
        if (challenged && envelope.getBody() instanceof SaslResponse answer) {
            context.fireRead(
                    new SASLEnvelope(new SaslInit().setMechanism(PLAIN).setInitialResponse(answer.getResponse())));
        } else if (!challenged
                && envelope.getBody() instanceof SaslInit init
                && PLAIN.equals(init.getMechanism())
                && init.getInitialResponse() == null) {
            challenged = true;
            context.fireWrite(new SASLEnvelope(new SaslChallenge().setChallenge(new ProtonByteArrayBuffer(0))));
        } else {
            context.fireRead(envelope);
        }
    }

    @Override
    public void handleSaslHeader(SaslServerContext context, AMQPHeader header) {
        context.sendMechanisms(new Symbol[] {ANONYMOUS, PLAIN});
    }

    @Override
    public void handleSaslInit(SaslServerContext context, Symbol mechanism, @Nullable ProtonBuffer response) {
        // PLAIN's response is three fields with a zero byte between them.
        boolean admitted = ANONYMOUS.equals(mechanism)
                || (PLAIN.equals(mechanism)
                        && response != null
                        && response.toString(UTF_8).chars().filter(c -> c == 0).count() == 2);
        context.sendOutcome(admitted ? SaslOutcome.SASL_OK : SaslOutcome.SASL_AUTH, null);
    }

    @Override
    public void handleSaslResponse(SaslServerContext context, ProtonBuffer response) {
        context.sendOutcome(SaslOutcome.SASL_AUTH, null);
    }
}
