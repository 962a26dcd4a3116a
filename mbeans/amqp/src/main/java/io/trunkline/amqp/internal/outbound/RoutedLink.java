package io.trunkline.amqp.internal.outbound;

import io.netty.buffer.ByteBuf;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.outcome.LinkError;
import java.util.concurrent.Future;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.Detach;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.ErrorCondition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.jspecify.annotations.Nullable;

/** One link at the broker, in a session of its own: how both begin and end. */
abstract sealed class RoutedLink permits SendingLink, ReceivingLink, Unsubscription {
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
    final Attach request;
    final org.apache.qpid.protonj2.types.transport.Attach attach;

    /** Frames: the next one's number in each direction, and how many more each side takes. */
    int nextOutgoingFrame;

    int nextIncomingFrame;
    long outgoingWindow;
    int incomingWindow;

    private Stage stage = Stage.NEW;
    private int channel;
    private boolean begun;
    private boolean ended;
    private @Nullable Future<?> deadline;

    RoutedLink(BrokerConnection connection, Attach request, Role role) {
        this.connection = connection;
        this.request = request;
        attach = Requests.attach(request, role);
    }

    abstract void attached(org.apache.qpid.protonj2.types.transport.Attach answer);

    /** Called once, when the link is of no more use, to let go of all it holds. */
    abstract void release(LinkError error);

    void flow(Flow flow) {}

    void transfer(Transfer transfer, ByteBuf payload) {
        throw new IllegalArgumentException("the broker sent a message on a link that takes none");
    }

    void disposition(Disposition disposition) {}

    /** Passes on what the batch has gathered. */
    void report() {}

    final int channel() {
        return channel;
    }

    final boolean isEnded() {
        return ended;
    }

    final boolean hasBegun() {
        return begun;
    }

    final void begin(int given) {
        channel = given;
        stage = Stage.ATTACHING;
        write(new Begin()
                .setNextOutgoingId(0)
                .setIncomingWindow(incomingWindow)
                .setOutgoingWindow(Integer.MAX_VALUE)
                .setHandleMax(0));
        write(attach);
        expectAnswer();
    }

    /** Gives the link up unless the broker has dealt with it in time. */
    final void expectAnswer() {
        stopWaiting();
        int millis = connection.dialer.patience.answerMillis();
        deadline = connection.socket.after(
                millis,
                () -> close(LinkError.stopped("the broker behind the " + connection.dialer.settings
                        + " did not answer within " + millis + " ms")));
    }

    private void stopWaiting() {
        if (deadline != null) {
            deadline.cancel(false);
        }
    }

    final void begun(Begin begin) {
        begun = true;
        nextIncomingFrame = (int) begin.getNextOutgoingId();
        outgoingWindow = begin.getIncomingWindow();
    }

    final void receive(Object performative, ByteBuf payload) {
        if (performative instanceof Transfer transfer) {
            nextIncomingFrame++;
            if (--incomingWindow < 0) {
                throw new IllegalArgumentException("the broker sent more frames than the session's window allows");
            }
            whileAttached(() -> transfer(transfer, payload));
        } else if (performative instanceof Disposition disposition) {
            whileAttached(() -> disposition(disposition));
        } else if (performative instanceof Flow flow) {
            int onTheirWay = nextOutgoingFrame - (flow.hasNextIncomingId() ? (int) flow.getNextIncomingId() : 0);
            outgoingWindow = flow.getIncomingWindow() - onTheirWay;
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
            stopWaiting();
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
        writeDetach(!Requests.isDurable(request), BrokerOutcomes.error(error));
        end(error);
    }

    final void writeDetach(boolean closed, @Nullable ErrorCondition error) {
        if (stage != Stage.DETACHING && stage != Stage.ENDING) {
            stage = Stage.DETACHING;
            write(new Detach().setHandle(0).setClosed(closed).setError(error));
        }
    }

    private void writeEnd() {
        if (stage != Stage.ENDING) {
            stage = Stage.ENDING;
            write(new End());
        }
    }

    final void end(LinkError error) {
        if (!ended) {
            ended = true;
            stopWaiting();
            if (stage != Stage.NEW) {
                connection.freeName(attach.getName());
            }
            release(error);
        }
    }

    final void write(Performative performative) {
        connection.writer.write(channel, performative);
    }

    final void writeFlow(int deliveryCount, int credit, boolean drain) {
        write(new Flow()
                .setNextIncomingId(Integer.toUnsignedLong(nextIncomingFrame))
                .setIncomingWindow(incomingWindow)
                .setNextOutgoingId(Integer.toUnsignedLong(nextOutgoingFrame))
                .setOutgoingWindow(Integer.MAX_VALUE)
                .setHandle(0)
                .setDeliveryCount(Integer.toUnsignedLong(deliveryCount))
                .setLinkCredit(credit)
                .setDrain(drain));
    }
}
