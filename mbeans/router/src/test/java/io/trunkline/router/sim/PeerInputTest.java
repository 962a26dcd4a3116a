package io.trunkline.router.sim;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.messaging.spi.message.MessageContent;
import io.trunkline.messaging.spi.network.RouterTransport.Terminal;
import io.trunkline.messaging.spi.network.RouterTransport.Wire;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.router.internal.wire.RecordEncoder;
import io.trunkline.router.internal.wire.RecordType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** What a neighbour sends is input like any other. */
class PeerInputTest {
    private final SimNetwork network = new SimNetwork(8);
    private final SimRouter a = network.add("A");

    /** Returns why router A has closed the connection, or nothing. */
    private String answerTo(Consumer<RecordEncoder> records) {
        var heard = new StringBuilder();
        var closed = new AtomicBoolean();
        Terminal terminal = a.core.accept();
        terminal.opened(new Wire() {
            @Override
            public String remote() {
                return "a test";
            }

            @Override
            public void send(List<byte[]> frames, Runnable sent) {
                frames.forEach(frame -> heard.append(new String(frame, UTF_8)));
            }

            @Override
            public void execute(Runnable task) {
                a.submit(task);
            }

            @Override
            public void pause(boolean paused) {}

            @Override
            public void close() {
                closed.set(true);
            }
        });
        var out = new RecordEncoder();
        records.accept(out);
        terminal.received(out.take());
        network.run();
        return closed.get() ? heard.toString() : "";
    }

    private static RecordEncoder hello(RecordEncoder out, int version, String name) {
        return out.begin(RecordType.HELLO)
                .text("trunkline-router")
                .number(version)
                .number(version)
                .text(name)
                .number(1);
    }

    private static RecordEncoder flow(RecordEncoder out, String address) {
        return hello(out, 3, "B")
                .begin(RecordType.FLOW)
                .number(1)
                .text(address)
                .number('B')
                .text("A");
    }

    @Test
    void handshakeNamesWhatIsWrong() {
        assertThat(answerTo(out -> hello(out, 3, "B"))).isEmpty();
        assertThat(answerTo(out -> hello(out, 1, "B"))).contains("versions 1 to 1");
        assertThat(answerTo(out -> hello(out, 3, "A"))).contains("both ends are named A");
        assertThat(answerTo(out -> hello(out, 3, "a/b"))).contains("not one word");
        assertThat(answerTo(out -> out.begin(RecordType.PING))).contains("begins with one hello");
    }

    @Test
    void messagesMustBeWellFormedWithinTheirWindowAndForAMobileAddress() {
        a.holder("balanced/x", 0);
        byte[] body =
                MessageContent.encode(new byte[30_000], Map.of(), false, 0).bytes();

        assertThat(answerTo(out -> flow(out, "$management"))).contains("local address");
        assertThat(answerTo(out -> flow(out, "balanced/x")
                        .begin(RecordType.MESSAGE)
                        .number(1)
                        .text("junk")))
                .contains("malformed");
        assertThat(answerTo(out -> {
                    flow(out, "balanced/x");
                    for (int i = 0; i < 100; i++) {
                        out.begin(RecordType.MESSAGE)
                                .number(1)
                                .number(body.length)
                                .raw(body, 0, body.length);
                    }
                }))
                .contains("beyond its flow's window");
        assertThat(answerTo(out -> flow(out, "balanced/x")
                        .begin(RecordType.MESSAGE)
                        .number(1)
                        .number(1 << 30)))
                .isEmpty();
        assertThat(a.memory.usedBytes()).isLessThan(3 << 20);
    }

    /** An exception other than a refusal would end this test, as the simulation catches none. */
    @Test
    void damagedFramesEndAtWorstTheirConnection() {
        network.join("A-B");
        SimRouter b = network.router("B");
        b.consumer("multicast/x");
        b.consumer("_local/x");
        SimSender multicast = a.sender("multicast/x");
        SimSender reverse = b.sender("_local/y");
        Random random = network.random;
        for (int round = 0; round < 400; round++) {
            SimSender linked = a.sender("_topo/0/B/x").sendNumbers(3, 10);
            SimConsumer far = a.consumer("_topo/0/B/y");
            multicast.sendNumbers(1, 10);
            reverse.sendNumbers(1, 10);
            for (int step = 0; step < 40; step++) {
                network.steps(1);
                for (SimWire wire : network.wires) {
                    byte[] frame = wire.frames.peek();
                    if (frame != null && random.nextInt(30) == 0) {
                        frame[random.nextInt(frame.length)] ^= (byte) (1 << random.nextInt(Byte.SIZE));
                    }
                }
            }
            network.run();
            Optional.ofNullable(linked.inlet).ifPresent(inlet -> inlet.detach(EndCause.CLIENT_REQUEST));
            Optional.ofNullable(far.outlet).ifPresent(outlet -> outlet.detach(EndCause.CLIENT_REQUEST));
            List.copyOf(network.wires).forEach(SimWire::sever);
            network.pass(4_000);
        }
        assertThat(multicast.outcomes).hasSameSizeAs(multicast.sent).hasSizeGreaterThan(100);
    }
}
