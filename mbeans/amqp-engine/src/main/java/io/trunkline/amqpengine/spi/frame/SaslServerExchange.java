package io.trunkline.amqpengine.spi.frame;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.function.Consumer;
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

/** The exchange in which a client logs in with PLAIN, or stays anonymous. */
public final class SaslServerExchange implements SaslServerListener, EngineHandler {
    static final int FRAME_BYTES = 4096;

    private static final Symbol ANONYMOUS = Symbol.valueOf("ANONYMOUS");
    private static final Symbol PLAIN = Symbol.valueOf("PLAIN");

    /** Checks a password. The outcome follows later, on the lane. */
    public interface Login {
        void attempt(String name, String password, Consumer<SaslOutcome> outcome);
    }

    private final Login login;
    private final boolean needsLogin;
    private boolean challenged;

    SaslServerExchange(Login login, boolean needsLogin) {
        this.needsLogin = needsLogin;
        this.login = login;
    }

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
        // Some clients take the first that they can use, and would leave their password unused.
        context.sendMechanisms(needsLogin ? new Symbol[] {PLAIN} : new Symbol[] {PLAIN, ANONYMOUS});
    }

    @Override
    public void handleSaslInit(SaslServerContext context, Symbol mechanism, @Nullable ProtonBuffer response) {
        // PLAIN's response is whom to act as, a name and a password, with a zero byte between them.
        String[] fields = PLAIN.equals(mechanism) && response != null
                ? response.toString(UTF_8).split("\0", -1)
                : new String[0];
        if (fields.length == 3 && (fields[0].isEmpty() || fields[0].equals(fields[1]))) {
            login.attempt(fields[1], fields[2], outcome -> context.sendOutcome(outcome, null));
        } else {
            context.sendOutcome(
                    ANONYMOUS.equals(mechanism) && !needsLogin ? SaslOutcome.SASL_OK : SaslOutcome.SASL_AUTH, null);
        }
    }

    @Override
    public void handleSaslResponse(SaslServerContext context, ProtonBuffer response) {
        context.sendOutcome(SaslOutcome.SASL_AUTH, null);
    }
}
