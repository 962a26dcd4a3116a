package io.trunkline.amqp.internal.connector;

import io.netty.buffer.ByteBuf;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.amqpengine.spi.session.SessionEndpoint;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.concurrent.Future;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** One link at the broker, in a session of its own: how both begin and end. */
abstract class BrokerLink {
    private enum Stage {
        NEW,
        ATTACHING,
        /** The broker's attach had no terminus, so a detach with the reason follows. */
        REFUSED,
        ATTACHED,
        DETACHING,
        ENDING
    }

    final BrokerConnection connection;
    final ConnectorContext connector;
    final SessionEndpoint session;
    final Attach request;
    final org.apache.qpid.protonj2.types.transport.Attach attach;

    private Stage stage = Stage.NEW;
    private boolean begun;
    private boolean ended;
    private Future<?> deadline = ConnectionExecutor.NO_TIMER;

    BrokerLink(BrokerConnection connection, Attach request, Role role) {
        this.connection = connection;
        this.request = request;
        connector = connection.connector;
        session = new SessionEndpoint(connection.writer, this::room);
        attach = BrokerRequests.attach(request, role);
    }

    abstract void attached(org.apache.qpid.protonj2.types.transport.Attach answer);

    /** Called once, when the link is of no more use, to let go of all it holds. */
    abstract void release(LinkError error);

    /** The window to announce now, in frames, or 0 to leave it as it is. */
    int room() {
        return 0;
    }

    void flow(Flow flow) {}

    void transfer(Transfer transfer, ByteBuf payload) {
        throw new IllegalArgumentException("the broker sent a message on a link that takes none");
    }

    void disposition(Disposition disposition) {}

    /** Passes on what the batch has gathered. */
    void report() {}

    final boolean isEnded() {
        return ended;
    }

    final boolean hasBegun() {
        return begun;
    }

    final void begin(int channel) {
        stage = Stage.ATTACHING;
        session.writeBegin(channel, new Begin().setHandleMax(0));
        session.write(attach);
        expectAnswer();
    }

    /** Gives the link up unless the broker has dealt with it in time. */
    final void expectAnswer() {
        deadline.cancel(false);
        int millis = connector.timeouts.answerMillis();
        deadline = connection.socket.after(
                millis,
                () -> close(LinkError.stopped(
                        "the broker behind the " + connector.settings + " did not answer within " + millis + " ms")));
    }

    final void begun(Begin begin) {
        begun = true;
        session.begun(begin);
    }

    final void receive(Object performative, ByteBuf payload) {
        if (performative instanceof Transfer transfer) {
            session.transferReceived();
            if (session.incomingWindow() < 0) {
                throw new IllegalArgumentException("the broker sent more frames than the session's window allows");
            }
            whileAttached(() -> transfer(transfer, payload));
        } else if (performative instanceof Disposition disposition) {
            whileAttached(() -> disposition(disposition));
        } else if (performative instanceof Flow flow) {
            session.flow(flow);
            whileAttached(() -> flow(flow));
        } else if (performative instanceof org.apache.qpid.protonj2.types.transport.Attach answer) {
            answered(answer);
        } else if (performative instanceof Detach detach) {
            detached(detach.getError());
            writeDetach(detach.getClosed(), null);
            writeEnd();
        } else if (performative instanceof End end) {
            detached(end.getError());
            writeEnd();
        } else {
            throw new IllegalArgumentException("the broker sent a frame out of turn");
        }
    }

    private void answered(org.apache.qpid.protonj2.types.transport.Attach answer) {
        if (stage != Stage.ATTACHING) {
            return;
        }
        if (attach.getRole() == Role.SENDER ? answer.getTarget() == null : answer.getSource() == null) {
            stage = Stage.REFUSED;
        } else {
            deadline.cancel(false);
            stage = Stage.ATTACHED;
            whileAttached(() -> attached(answer));
        }
    }

    /** The broker has ended the link, or has answered our detach. */
    void detached(@Nullable ErrorCondition error) {
        // What came before the end still counts.
        endBatch();
        end(error == null ? LinkError.stopped("the broker closed the link") : BrokerOutcomes.linkError(error));
    }

    private void whileAttached(Runnable work) {
        if (stage == Stage.ATTACHED && !ended) {
            work.run();
            connection.atBatchEnd(this);
        }
    }

    /** From any thread. Nothing is done once the link has ended. */
    final void execute(Runnable work) {
        connection.socket.execute(() -> whileAttached(work));
    }

    final void endBatch() {
        if (stage == Stage.ATTACHED && !ended) {
            report();
        }
    }

    /** Our end gives the link up. A durable subscription stays. */
    final void close(LinkError error) {
        writeDetach(!BrokerRequests.isDurable(request), BrokerOutcomes.error(error));
        end(error);
    }

    final void writeDetach(boolean closed, @Nullable ErrorCondition error) {
        if (stage != Stage.DETACHING && stage != Stage.ENDING) {
            stage = Stage.DETACHING;
            session.write(new Detach().setHandle(0).setClosed(closed).setError(error));
        }
    }

    private void writeEnd() {
        if (stage != Stage.ENDING) {
            stage = Stage.ENDING;
            session.write(new End());
        }
    }

    final void end(LinkError error) {
        if (!ended) {
            ended = true;
            deadline.cancel(false);
            if (stage != Stage.NEW) {
                connection.freeName(attach.getName());
            }
            release(error);
        }
    }
}
