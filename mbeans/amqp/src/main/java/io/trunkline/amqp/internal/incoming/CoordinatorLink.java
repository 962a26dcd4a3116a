package io.trunkline.amqp.internal.incoming;

import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.transaction.ControlLink;
import io.trunkline.amqp.internal.transaction.OpenTransaction;
import io.trunkline.amqp.internal.transaction.TransactionErrors;
import io.trunkline.amqpengine.spi.session.SessionEndpoint;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.buffer.impl.ProtonByteArrayBuffer;
import org.apache.qpid.protonj2.codec.CodecFactory;
import org.apache.qpid.protonj2.codec.Decoder;
import org.apache.qpid.protonj2.codec.DecoderState;
import org.apache.qpid.protonj2.types.Binary;
import org.apache.qpid.protonj2.types.messaging.AmqpValue;
import org.apache.qpid.protonj2.types.transactions.Coordinator;
import org.apache.qpid.protonj2.types.transactions.Declare;
import org.apache.qpid.protonj2.types.transactions.Declared;
import org.apache.qpid.protonj2.types.transactions.Discharge;
import org.apache.qpid.protonj2.types.transactions.TxnCapability;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.jspecify.annotations.Nullable;

/** A control link, on which the client declares and discharges transactions. */
public final class CoordinatorLink extends IncomingLink implements ControlLink {
    private static final int WINDOW = 256;
    private static final int MOST_COMMAND_BYTES = 4096;

    /** The answers to declares that wait for an earlier discharge. */
    private final List<Runnable> deferred = new ArrayList<>(0);

    private int discharging;

    public CoordinatorLink(Context context, IncomingSession incoming, int handle, Attach request) {
        super(context, incoming, handle, request);
    }

    @Override
    public SessionEndpoint session() {
        return session;
    }

    @Override
    Runnable prepareTarget(Attach request, Attach answer) {
        answer.setTarget(new Coordinator()
                .setCapabilities(
                        TxnCapability.LOCAL_TXN, TxnCapability.MULTI_TXNS_PER_SSN, TxnCapability.MULTI_SSNS_PER_TXN));
        return () -> {
            begin();
            grant(WINDOW);
        };
    }

    /** A discharge frees memory, so it must never wait for any. */
    @Override
    boolean keepsNothing() {
        return true;
    }

    @Override
    void accept(IncomingDelivery delivery, Message message) {
        memory.releaseWhole(delivery.chargedBytes);
        delivery.chargedBytes = 0;
        try {
            if (delivery.settled || delivery.transaction != null) {
                throw new RefusalException(new LinkError(
                        "amqp:illegal-state", "a declare or discharge is sent unsettled, and in no transaction"));
            }
            Object command = command(message);
            if (command instanceof Declare) {
                declare(delivery);
            } else if (command instanceof Discharge discharge) {
                discharge(delivery, discharge);
            } else {
                throw undecodable("it holds neither");
            }
        } catch (RefusalException e) {
            reject(delivery, e.error());
        }
    }

    private static @Nullable Object command(Message message) throws RefusalException {
        if (message.size() > MOST_COMMAND_BYTES) {
            throw undecodable("it has more than " + MOST_COMMAND_BYTES + " bytes");
        }
        Decoder decoder = CodecFactory.getDecoder();
        DecoderState state = decoder.newDecoderState();
        try (ProtonBuffer in = new ProtonByteArrayBuffer(message.bytes())) {
            in.setWriteOffset(message.size()).setReadOffset(message.bareOffset());
            while (in.isReadable()) {
                if (decoder.readObject(in, state) instanceof AmqpValue<?> body) {
                    if (body.getValue() instanceof Declare declare && declare.getGlobalId() != null) {
                        throw RefusalException.unsupported("distributed transactions");
                    }
                    return body.getValue();
                }
            }
            return null;
        } catch (RuntimeException e) {
            throw undecodable(String.valueOf(e.getMessage()));
        }
    }

    private static RefusalException undecodable(String reason) {
        return new RefusalException(new LinkError(
                "amqp:decode-error",
                "a coordinator takes a declare of a local transaction, or a discharge: " + reason));
    }

    /**
     * Qpid JMS declares its next transaction along with a discharge, and waits for both answers. If it had the new one when
     * an unknown outcome closes the link, it would lose that one's work too.
     */
    private void declare(IncomingDelivery delivery) throws RefusalException {
        Binary id = context.transactions().declare(this);
        Runnable answer = () -> {
            tell(delivery, 1, new Declared().setTxnId(id));
            grant(1);
        };
        if (discharging > 0 && client.isQpidJms()) {
            deferred.add(answer);
        } else {
            answer.run();
        }
    }

    private void discharge(IncomingDelivery delivery, Discharge command) throws RefusalException {
        OpenTransaction transaction = context.transactions().take(command.getTxnId());
        if (context.hasPartialMessageIn().test(transaction)) {
            transaction.rollBack(EndCause.NODE);
            closeAfterOutcomes(
                    TransactionErrors.rolledBack("it was discharged in the middle of one of its messages"), delivery);
            return;
        }
        discharging++;
        Consumer<WriteOutcome> answer = outcome -> {
            discharging--;
            answer(delivery, 1, outcome);
            grant(1);
            if (!leavesInDoubt()) {
                deferred.forEach(Runnable::run);
                deferred.clear();
            }
        };
        if (command.getFail()) {
            transaction.rollBack(EndCause.CLIENT_REQUEST, () -> answer.accept(WriteOutcome.ACCEPTED));
        } else {
            transaction.commit(answer);
        }
    }

    @Override
    public boolean awaitsOutcomes() {
        return discharging > 0;
    }

    @Override
    void letGo(EndCause cause) {
        context.transactions().rollBackThoseOf(this, cause);
    }
}
