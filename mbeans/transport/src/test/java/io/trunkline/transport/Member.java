package io.trunkline.transport;

import static org.awaitility.Awaitility.await;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.View;
import org.jgroups.protocols.DISCARD;
import org.jgroups.stack.Protocol;
import org.jgroups.stack.ProtocolStack;
import org.jgroups.util.Util;

/** A channel on the transport under test, and what it has seen. Messages carry a number and are filled from it. */
final class Member implements Receiver {
    static final Duration PATIENCE = Duration.ofSeconds(40);

    record Received(Address sender, int number, int bytes, boolean intact, String thread) {}

    final JChannel channel;
    final int port;
    final Queue<Received> received = new ConcurrentLinkedQueue<>();
    final List<View> views = new CopyOnWriteArrayList<>();

    /** What the transport itself suspected, before any verification. */
    final List<Address> suspected = new CopyOnWriteArrayList<>();

    Member(JChannel channel, int port) throws Exception {
        this.channel = channel.setName("m" + port).setReceiver(this);
        this.port = port;
        Protocol spy = new Protocol() {
            @Override
            public Object up(Event event) {
                if (event.getType() == Event.SUSPECT) {
                    suspected.addAll(event.<List<Address>>getArg());
                }
                return super.up(event);
            }
        };
        channel.getProtocolStack().insertProtocol(spy, ProtocolStack.Position.BELOW, DISCARD.class);
    }

    Member connect() throws Exception {
        channel.connect("group");
        return this;
    }

    Address address() {
        return channel.getAddress();
    }

    VirtualMulticast transport() {
        return (VirtualMulticast) channel.getProtocolStack().getTransport();
    }

    PeerStatus peer(int peerPort) {
        return transport().peers().stream()
                .filter(it -> it.address().endsWith(":" + peerPort))
                .findFirst()
                .orElse(new PeerStatus("", false, 0, 0, 0, 0, ""));
    }

    DISCARD discard() {
        return channel.getProtocolStack().findProtocol(DISCARD.class);
    }

    static Message message(Address destination, int number, int bytes) {
        byte[] payload = new byte[bytes];
        for (int i = Integer.BYTES; i < bytes; i++) {
            payload[i] = (byte) (number + i);
        }
        return new BytesMessage(
                destination, ByteBuffer.wrap(payload).putInt(number).array());
    }

    void send(Address destination, int number, int bytes) throws Exception {
        channel.send(message(destination, number, bytes));
    }

    List<Integer> numbersFrom(Member sender) {
        Address address = sender.address();
        return received.stream()
                .filter(it -> it.sender().equals(address) && it.intact())
                .map(Received::number)
                .toList();
    }

    void awaitNumbers(Member sender, int count) {
        List<Integer> expected = IntStream.range(0, count).boxed().toList();
        await(channel.getName() + " has " + count + " messages, in order")
                .pollInterval(Duration.ofMillis(20))
                .atMost(PATIENCE)
                .until(() -> numbersFrom(sender).equals(expected));
    }

    @Override
    public void receive(Message message) {
        ByteBuffer payload = ByteBuffer.wrap(message.getArray(), message.getOffset(), message.getLength())
                .slice();
        int number = payload.getInt(0);
        boolean intact = payload.equals(
                ByteBuffer.wrap(message(null, number, message.getLength()).getArray()));
        received.add(new Received(
                message.getSrc(),
                number,
                message.getLength(),
                intact,
                Thread.currentThread().getName()));
    }

    @Override
    public void viewAccepted(View view) {
        views.add(view);
    }

    void close() {
        Util.close(channel);
    }
}
