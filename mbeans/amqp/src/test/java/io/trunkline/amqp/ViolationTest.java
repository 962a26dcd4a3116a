package io.trunkline.amqp;

import static io.trunkline.amqp.Peer.frame;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.trunkline.messaging.spi.outcome.EndCause;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.apache.qpid.protonj2.types.Symbol;
import org.apache.qpid.protonj2.types.transport.Attach;
import org.apache.qpid.protonj2.types.transport.Close;
import org.apache.qpid.protonj2.types.transport.Disposition;
import org.apache.qpid.protonj2.types.transport.End;
import org.apache.qpid.protonj2.types.transport.Open;
import org.apache.qpid.protonj2.types.transport.Performative;
import org.apache.qpid.protonj2.types.transport.ReceiverSettleMode;
import org.apache.qpid.protonj2.types.transport.Role;
import org.apache.qpid.protonj2.types.transport.SessionError;
import org.apache.qpid.protonj2.types.transport.Transfer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ViolationTest {
    private static final String FRAMING = "amqp:connection:framing-error";
    private static final String DECODE = "amqp:decode-error";
    private static final String STATE = "amqp:illegal-state";
    private static final String FIELD = "amqp:invalid-field";

    @RegisterExtension
    final Node node = new Node();

    private static byte[] hex(String text) {
        return HexFormat.of().parseHex(text);
    }

    /** A close whose error has this value in its info map. */
    private static byte[] closeWithInfo(byte[] value) {
        byte[] info = compound(0xD1, 2, Peer.join(hex("a30161"), value));
        byte[] error = Peer.join(hex("00531d"), compound(0xD0, 3, Peer.join(hex("a3016140"), info)));
        return frame(0, 0, Peer.join(hex("005318"), compound(0xD0, 1, error)));
    }

    private static byte[] compound(int code, int count, byte[] elements) {
        return ByteBuffer.allocate(9 + elements.length)
                .put((byte) code)
                .putInt(4 + elements.length)
                .putInt(count)
                .put(elements)
                .array();
    }

    private static byte[] nestedLists(int depth) {
        byte[] value = hex("40");
        for (int i = 0; i < depth; i++) {
            value = compound(0xD0, 1, value);
        }
        return value;
    }

    private static Transfer transfer(int handle, int id) {
        return new Transfer().setHandle(handle).setDeliveryId(id).setDeliveryTag(new byte[1]);
    }

    static Stream<Arguments> violations() {

        return Stream.of(
                arguments("frame too small", hex("0000000402000000"), FRAMING),
                arguments("frame too large", hex("0001000102000000"), FRAMING),
                arguments("frame of 4 GB", hex("ffffffff02000000"), FRAMING),
                arguments("body inside the header", hex("0000000801000000"), FRAMING),
                arguments("body past the frame", hex("0000000803000000"), FRAMING),
                arguments("SASL frame", frame(1, 0, hex("00534145")), FRAMING),
                arguments("channel past the limit", frame(0, 40_000, Peer.encode(Peer.beginning(1))), FRAMING),
                arguments("handle past the limit", frame(Peer.sender(1024, "a")), FRAMING),
                arguments("no performative", frame(0, 0, hex("a1026869")), DECODE),
                arguments("null performative", frame(0, 0, hex("40")), DECODE),
                arguments("performative cut short", frame(0, 0, hex("005312c0ff05")), DECODE),
                arguments("mandatory fields missing", frame(0, 0, hex("00531245")), DECODE),
                arguments("deep lists", closeWithInfo(nestedLists(5000)), DECODE),
                arguments("deep descriptions", closeWithInfo(hex("0053ff".repeat(20_000) + "40")), DECODE),
                arguments("deep descriptors", closeWithInfo(new byte[60_000]), DECODE),
                arguments(
                        "vast array of nulls", closeWithInfo(compound(0xF0, Integer.MAX_VALUE - 9, hex("40"))), DECODE),
                arguments(
                        "vast array of longs", closeWithInfo(compound(0xF0, Integer.MAX_VALUE - 9, hex("81"))), DECODE),
                arguments("vast map", closeWithInfo(compound(0xD1, Integer.MAX_VALUE - 9, hex("4040"))), DECODE),
                arguments("second open", frame(new Open().setContainerId("c")), STATE),
                arguments("second begin", frame(Peer.beginning(1)), STATE),
                arguments("channel without a session", frame(0, 7, Peer.encode(new End())), STATE),
                arguments("handle in use", frame(Peer.sender(1, "a")), "amqp:session:handle-in-use"),
                arguments(
                        "sender without a count",
                        frame(new Attach().setName("n").setHandle(2).setRole(Role.SENDER)),
                        FIELD),
                arguments("transfer from a receiver", frame(transfer(1, 0)), "amqp:not-allowed"),
                arguments("transfer without an id", frame(new Transfer().setHandle(0)), FIELD),
                arguments("long tag", frame(transfer(0, 0).setDeliveryTag(new byte[33])), FIELD),
                arguments(
                        "two deliveries at once",
                        Peer.join(frame(transfer(0, 0).setMore(true)), frame(transfer(0, 1))),
                        FIELD),
                arguments(
                        "mode second on a link of mode first",
                        frame(transfer(0, 0).setRcvSettleMode(ReceiverSettleMode.SECOND)),
                        FIELD),
                arguments(
                        "backward range",
                        frame(new Disposition()
                                .setRole(Role.RECEIVER)
                                .setFirst(5)
                                .setLast(3)),
                        FIELD));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("violations")
    void closesThatConnectionOnly(String name, byte[] bytes, String condition) throws IOException {
        Probe probe = node.start().probe("a");
        Peer bystander = node.session();
        Peer peer = node.session();
        peer.attach(Peer.sender(0, "a"));
        peer.attach(Peer.receiver(1, "a"));

        peer.write(bytes).expectClose(condition);

        assertThat(probe.detaches).containsExactly(EndCause.NODE);
        assertThat(node.listener.getConnectionsFailed()).isOne();
        bystander.roundTrip();
    }

    @Test
    void nestingWithinTheLimitIsRead() throws IOException {
        assertThat(node.start()
                        .session()
                        .write(closeWithInfo(nestedLists(20)))
                        .expect(Close.class)
                        .getError())
                .isNull();
    }

    static Stream<Arguments> openings() {
        return Stream.of(
                arguments(Peer.beginning(1), STATE),
                arguments(new Open().setContainerId("c").setMaxFrameSize(511), FIELD),
                arguments(new Open().setContainerId("c").setIdleTimeout(1), FIELD));
    }

    @ParameterizedTest
    @MethodSource("openings")
    void badOpeningIsAnsweredWithOpenAndClose(Performative first, String condition) throws IOException {
        Peer peer = node.start().connect().write(Peer.AMQP).send(first);

        peer.header();
        assertThat(peer.expect(Open.class).getProperties())
                .containsKey(Symbol.valueOf("amqp:connection-establishment-failed"));
        peer.expectClose(condition);
    }

    @Test
    void unattachedHandleEndsTheSessionFirst() throws IOException {
        Peer peer = node.start().session();
        peer.transfer(peer.delivery(3), Peer.message(20));

        assertThat(peer.expect(End.class).getError().getCondition()).isEqualTo(SessionError.UNATTACHED_HANDLE);
        peer.expectClose("amqp:session:unattached-handle");
    }

    @Test
    void messageWithoutCreditIsNotStored() throws IOException {
        Probe probe = node.start().probe("a");
        probe.credit = 1;
        Peer peer = node.session();
        peer.attach(Peer.sender(0, "a"));
        peer.publish(Peer.message(20));

        peer.transfer(peer.delivery(0), Peer.message(20));

        peer.expectDetach("amqp:link:transfer-limit-exceeded");
        peer.expectClose("amqp:link:transfer-limit-exceeded");
        assertThat(probe.messages).hasSize(1);
    }
}
