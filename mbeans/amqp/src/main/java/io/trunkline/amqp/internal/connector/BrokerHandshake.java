package io.trunkline.amqp.internal.connector;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.amqp.internal.tls.TlsLayer;
import io.trunkline.amqpengine.spi.frame.AmqpFrameWriter;
import io.trunkline.amqpengine.spi.frame.FrameFormat;
import io.trunkline.messaging.spi.network.ExternalBroker;
import java.util.Arrays;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.security.SaslCode;
import org.apache.qpid.protonj2.types.security.SaslInit;
import org.apache.qpid.protonj2.types.security.SaslMechanisms;
import org.apache.qpid.protonj2.types.security.SaslOutcome;
import org.apache.qpid.protonj2.types.transport.Open;
import org.jspecify.annotations.Nullable;

/** Logs in with SASL, which takes the protocol's two headers and two frames from the broker. */
final class BrokerHandshake {
    private enum Stage {
        SASL_HEADER,
        MECHANISMS,
        OUTCOME,
        AMQP_HEADER,
        DONE
    }

    private final ExternalBroker.Settings settings;
    private final AmqpFrameWriter writer;
    private final Open open;
    private Stage stage = Stage.SASL_HEADER;

    BrokerHandshake(ExternalBroker.Settings settings, AmqpFrameWriter writer, Open open) {
        this.settings = settings;
        this.writer = writer;
        this.open = open;
        writer.protocolHeader(FrameFormat.SASL_HEADER);
    }

    boolean wantsHeader() {
        return stage == Stage.SASL_HEADER || stage == Stage.AMQP_HEADER;
    }

    boolean isDone() {
        return stage == Stage.DONE;
    }

    void header(long header) {
        boolean first = stage == Stage.SASL_HEADER;
        if (header == TlsLayer.TLS_HEADER || TlsLayer.beginsTls((int) (header >>> (Long.SIZE - Byte.SIZE)))) {
            throw new IllegalArgumentException("the broker uses TLS; update the connector with --tls");
        }
        if (header != (first ? FrameFormat.SASL_HEADER : FrameFormat.AMQP_HEADER)) {
            throw new IllegalArgumentException(
                    "it answered %016x, which is not AMQP 1.0 with SASL; check the port".formatted(header));
        }
        stage = first ? Stage.MECHANISMS : Stage.DONE;
    }

    void frame(Object body) {
        if (stage == Stage.MECHANISMS && body instanceof SaslMechanisms offer) {
            writer.write(choose(offer.getSaslServerMechanisms()));
            stage = Stage.OUTCOME;
        } else if (stage == Stage.OUTCOME && body instanceof SaslOutcome outcome) {
            if (outcome.getCode() != SaslCode.OK) {
                String who = settings.user().isEmpty() ? "anonymous clients" : "user '" + settings.user() + "'";
                throw new IllegalArgumentException("the broker does not admit " + who + " (SASL outcome "
                        + outcome.getCode() + "); check the connector's user and password");
            }
            writer.protocolHeader(FrameFormat.AMQP_HEADER);
            writer.write(0, open);
            stage = Stage.AMQP_HEADER;
        } else {
            throw new IllegalArgumentException("the broker sent a SASL frame out of turn");
        }
    }

    private SaslInit choose(Symbol @Nullable [] offered) {
        boolean anonymous = settings.user().isEmpty();
        Symbol mechanism = Symbol.valueOf(anonymous ? "ANONYMOUS" : "PLAIN");
        if (offered == null || !Arrays.asList(offered).contains(mechanism)) {
            throw new IllegalArgumentException("the broker offers the SASL mechanisms " + Arrays.toString(offered)
                    + ", and not " + mechanism + (anonymous ? "; give the connector a user and password" : ""));
        }
        String response = anonymous ? "" : "\0" + settings.user() + "\0" + settings.password();
        return new SaslInit()
                .setMechanism(mechanism)
                .setHostname(settings.host())
                .setInitialResponse(new Binary(response.getBytes(UTF_8)));
    }
}
