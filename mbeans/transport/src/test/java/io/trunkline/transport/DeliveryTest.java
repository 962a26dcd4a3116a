package io.trunkline.transport;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.DataOutput;
import java.io.IOException;
import java.net.BindException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jgroups.BytesMessage;
import org.jgroups.EmptyMessage;
import org.jgroups.Message;
import org.jgroups.NioMessage;
import org.jgroups.ObjectMessage;
import org.jgroups.Receiver;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DeliveryTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "use_native=\"false\" bundler.max_size=\"2000\"",
                "direct_delivery=\"true\"",
                "bundler_type=\"transfer-queue\""
            })
    void messagesOfEverySizeArriveWholeAndInOrder(String attributes) throws Exception {
        List<Member> group = cluster.start(3, attributes);
        var random = new Random(1);
        for (int i = 0; i < 3_000; i++) {
            int bytes = i == 1_500 ? 6 << 20 : 4 + random.nextInt(i % 100 == 0 ? 100_000 : 200);
            group.get(0).send(null, i, bytes);
            group.get(1).send(group.get(2).address(), i, Math.min(bytes, 70_000));
        }

        group.forEach(member -> member.awaitNumbers(group.get(0), 3_000));
        group.get(2).awaitNumbers(group.get(1), 3_000);
        assertThat(group.get(0).numbersFrom(group.get(1))).isEmpty();
        assertThat(group).allSatisfy(member -> {
            assertThat(member.transport().getRejectedConnections()).isZero();
            assertThat(member.suspected).isEmpty();
        });
    }

    @Test
    void aBurstIsBatchedAndNeedsNoRetransmission() throws Exception {
        List<Member> group = cluster.start(2, "msg_stats.enabled=\"true\"");
        for (int i = 0; i < 50_000; i++) {
            group.get(0).channel.send(Member.message(null, i, 20).setFlag(Message.Flag.NO_RELIABILITY));
        }

        group.get(1).awaitNumbers(group.get(0), 50_000);
        assertThat(group.get(0).transport().getMessageStats().getNumBatchesSent())
                .isPositive();
    }

    @Test
    void aBroadcastIsEncodedOnce() throws Exception {
        List<Member> group = cluster.start(3, "");
        int[] encodings = {0};
        var counted = new BytesMessage(null, new byte[4]) {
            @Override
            public void writePayload(DataOutput out) throws IOException {
                encodings[0]++;
                super.writePayload(out);
            }
        };
        group.get(0).channel.send(counted);

        group.forEach(member -> member.awaitNumbers(group.get(0), 1));
        assertThat(encodings).containsExactly(1);
    }

    @Test
    void carriesJGroupsOtherKindsOfMessage() throws Exception {
        List<Member> group = cluster.start(2, "");
        List<Message> seen = new CopyOnWriteArrayList<>();
        group.get(1).channel.setReceiver(new Receiver() {
            @Override
            public void receive(Message message) {
                seen.add(message);
            }
        });
        group.get(0)
                .channel
                .send(new EmptyMessage(null))
                .send(new ObjectMessage(null, "text"))
                .send(new NioMessage(null, ByteBuffer.allocateDirect(9)));

        await().until(() -> seen.size() == 3);
        assertThat(seen.get(0).hasPayload()).isFalse();
        assertThat(seen.get(1).<String>getObject()).isEqualTo("text");
        assertThat(seen.get(2).getLength()).isEqualTo(9);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onlyDirectDeliveryUsesTheReaderThread(boolean direct) throws Exception {
        List<Member> group = cluster.start(2, "direct_delivery=\"" + direct + "\"");
        group.get(0).send(group.get(1).address(), 0, 4);

        group.get(1).awaitNumbers(group.get(0), 1);
        assertThat(group.get(1).received.element().thread().equals("trunkline-transport-reader"))
                .isEqualTo(direct);
    }

    @Test
    void anInterruptedSenderBreaksNothing() throws Exception {
        List<Member> group = cluster.start(2, "");
        Thread.currentThread().interrupt();
        group.get(0).send(null, 0, 4);

        assertThat(Thread.interrupted()).isTrue();
        group.get(1).awaitNumbers(group.get(0), 1);
        assertThat(group.get(0).suspected).isEmpty();
    }

    @Test
    void aMessageOverTheFrameLimitIsReportedAndBreaksNoConnection() throws Exception {
        List<Member> group = cluster.start(2, "max_frame_size=\"100K\"");
        group.get(0)
                .channel
                .send(Member.message(group.get(1).address(), 7, 100_001).setFlag(Message.Flag.NO_RELIABILITY));
        group.get(0).send(null, 0, 99_000);

        group.get(1).awaitNumbers(group.get(0), 1);
        assertThat(cluster.logged("max_frame_size is 100000; add FRAG2")).hasSize(1);
        assertThat(group.get(1).transport().getRejectedConnections()).isZero();
    }

    @Test
    void aTakenPortIsNamedAndARangeMovesOn() throws Exception {
        int port = cluster.start(1, "").get(0).port;

        assertThatThrownBy(cluster.create(port, "", port)::connect)
                .isInstanceOf(BindException.class)
                .hasMessageContaining("127.0.0.1, port " + port);

        cluster.edit = xml -> xml.replace("port_range=\"0\"", "port_range=\"20\"");
        assertThat(cluster.create(port, "", port)
                        .connect()
                        .transport()
                        .localPhysicalAddress()
                        .getPort())
                .isBetween(port + 1, port + 20);
    }

    @ParameterizedTest
    @CsvSource({
        "connect_timeout, 0",
        "stall_timeout, 10",
        "max_queue_size, 0",
        "max_frame_size, 5",
        "max_connections, 0"
    })
    void anUnworkableSettingIsNamed(String attribute, String value) throws Exception {
        int port = cluster.ports(1)[0];

        assertThatThrownBy(() -> cluster.create(port, attribute + "=\"" + value + "\"", port))
                .hasMessageContaining(attribute + " is " + value + "; set it between");
    }

    @Test
    void closingEndsTheThreads() throws Exception {
        cluster.start(2, "").forEach(Member::close);

        await().untilAsserted(() -> assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("trunkline-transport")));
    }
}
