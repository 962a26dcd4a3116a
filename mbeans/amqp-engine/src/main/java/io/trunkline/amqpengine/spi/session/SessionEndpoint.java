package io.trunkline.amqpengine.spi.session;

import io.netty.buffer.ByteBuf;
import io.trunkline.amqpengine.spi.frame.AmqpFrameWriter;
import io.trunkline.amqpengine.spi.frame.ProtocolViolation;
import java.util.BitSet;
import java.util.function.IntSupplier;
import org.apache.qpid.protonj2.types.transport.Begin;
import org.apache.qpid.protonj2.types.transport.ConnectionError;
import org.apache.qpid.protonj2.types.transport.DeliveryState;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.Flow;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.Role;

/** Our end of a session: its channel, its two windows, its handles and its delivery ids. */
public final class SessionEndpoint {
    private final AmqpFrameWriter writer;
    private final IntSupplier room;
    private final BitSet handles = new BitSet();
    private int channel;
    private long peerHandleMax;
    private long nextDeliveryId;
    private boolean ended;

    // Frames: the next one's number in each direction, and how many more each side takes.
    private int nextIncomingId;
    private int nextOutgoingId;
    private int incomingWindow;
    private long peerWindow;

    /** The supplier says how many frames the peer could send now. A window that was announced is never taken back. */
    public SessionEndpoint(AmqpFrameWriter writer, IntSupplier room) {
        this.writer = writer;
        this.room = room;
    }

    /** Adds the session's state to our begin frame, and sends that. The session keeps this channel. */
    public void writeBegin(int ourChannel, Begin begin) {
        channel = ourChannel;
        write(begin.setNextOutgoingId(0).setIncomingWindow(announce()).setOutgoingWindow(Integer.MAX_VALUE));
    }

    /** Takes the peer's begin frame. */
    public void begun(Begin begin) {
        nextIncomingId = (int) begin.getNextOutgoingId();
        peerWindow = begin.getIncomingWindow();
        peerHandleMax = begin.getHandleMax();
    }

    /** Takes the session's part of the peer's flow frame. */
    public void flow(Flow flow) {
        int inFlight = nextOutgoingId - (flow.hasNextIncomingId() ? (int) flow.getNextIncomingId() : 0);
        peerWindow = flow.getIncomingWindow() - Math.max(inFlight, 0);
    }

    public AmqpFrameWriter writer() {
        return writer;
    }

    public int channel() {
        return channel;
    }

    public int takeHandle() {
        int handle = handles.nextClearBit(0);
        if (handle > peerHandleMax) {
            throw new ProtocolViolation(
                    ConnectionError.FRAMING_ERROR, "the client's own handle-max leaves no handle to answer with");
        }
        handles.set(handle);
        return handle;
    }

    /** Both ends have detached. */
    public void freeHandle(int handle) {
        handles.clear(handle);
    }

    /** How many more frames the peer may send. */
    public int incomingWindow() {
        return incomingWindow;
    }

    public void transferReceived() {
        nextIncomingId++;
        incomingWindow--;
    }

    private int announce() {
        incomingWindow = Math.max(incomingWindow, room.getAsInt());
        return incomingWindow;
    }

    public boolean mayTransfer() {
        return peerWindow > 0;
    }

    /** Ids do not wrap here, as they do on the wire. */
    public long takeDeliveryId() {
        return nextDeliveryId++;
    }

    /** The id of one of our deliveries, from the serial number by which the peer names it. */
    public long unwrap(long wireId) {
        return nextDeliveryId + (int) (wireId - nextDeliveryId);
    }

    /** Begins a transfer frame, whose payload the caller appends. */
    public ByteBuf writeTransfer(int handle, long deliveryId, boolean settled, boolean more, int payloadBytes) {
        ByteBuf frame = writer.transfer(channel, handle, (int) deliveryId, settled, more, payloadBytes);
        nextOutgoingId++;
        peerWindow--;
        return frame;
    }

    public void write(Performative performative) {
        writer.write(channel, performative);
    }

    /** Adds the session's state to a link's. */
    public void writeFlow(Flow flow) {
        write(flow.setNextIncomingId(Integer.toUnsignedLong(nextIncomingId))
                .setIncomingWindow(announce())
                .setNextOutgoingId(Integer.toUnsignedLong(nextOutgoingId))
                .setOutgoingWindow(Integer.MAX_VALUE));
    }

    public void writeDisposition(Role role, int first, int last, boolean settled, DeliveryState state) {
        var disposition = new Disposition()
                .setRole(role)
                .setFirst(Integer.toUnsignedLong(first))
                .setSettled(settled)
                .setState(state);
        write(first == last ? disposition : disposition.setLast(Integer.toUnsignedLong(last)));
    }

    public void markEnded() {
        ended = true;
    }

    public boolean isEnded() {
        return ended;
    }
}
