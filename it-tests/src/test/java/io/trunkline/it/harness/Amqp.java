package io.trunkline.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.ConnectionOptions;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.ReceiverOptions;
import org.apache.qpid.protonj2.client.Sender;
import org.apache.qpid.protonj2.client.exceptions.ClientException;

/** A stock client's connection to a test node. */
public final class Amqp implements AutoCloseable {
    private final Client client = Client.create();
    private final Connection connection;

    /** A send that gets no credit within the wait throws. */
    public Amqp(TestNode node, Duration creditWait) throws ClientException {
        var options = new ConnectionOptions().sendTimeout(creditWait.toMillis());
        connection = client.connect("127.0.0.1", node.port(5672), options);
    }

    public Amqp(TestNode node) throws ClientException {
        this(node, Duration.ofSeconds(60));
    }

    public static String queue(String name) {
        return "trunkline:type=Queue,name=" + name;
    }

    public static String channel(String name) {
        return "trunkline:type=Channel,name=" + name;
    }

    /** A durable message whose bytes all follow from its number. */
    public static Message<byte[]> numbered(long number, int bytes) throws ClientException {
        return Message.create(body(number, bytes)).durable(true);
    }

    /** Checks the whole body of a {@link #numbered} message, and returns its number. */
    public static long numberOf(Message<byte[]> message, int bytes) throws ClientException {
        byte[] body = message.body();
        long number = ByteBuffer.wrap(body).getLong();
        assertThat(Arrays.mismatch(body, body(number, bytes)))
                .as("first wrong byte of %d", number)
                .isEqualTo(-1);
        return number;
    }

    private static byte[] body(long number, int bytes) {
        byte[] body = new byte[bytes];
        Arrays.fill(body, (byte) number);
        return ByteBuffer.wrap(body).putLong(number).array();
    }

    public Sender sender(String address) throws ClientException {
        return connection.openSender(address);
    }

    public Receiver receiver(String address, int prefetch) throws ClientException {
        return connection.openReceiver(address, new ReceiverOptions().creditWindow(prefetch));
    }

    /** One that accepts nothing by itself. */
    public Receiver manualReceiver(String address, int prefetch) throws ClientException {
        return connection.openReceiver(
                address, new ReceiverOptions().creditWindow(prefetch).autoAccept(false));
    }

    /** Publishes durable texts, and waits until each is accepted. */
    public void publish(String address, String... texts) throws ClientException {
        try (Sender sender = sender(address)) {
            for (String text : texts) {
                sender.send(Message.create(text).durable(true)).awaitAccepted();
            }
        }
    }

    /** Takes the next texts from an address. */
    public List<Object> take(String address, int count) throws ClientException {
        List<Object> bodies = new ArrayList<>();
        try (Receiver receiver = receiver(address, 0).addCredit(count)) {
            while (bodies.size() < count) {
                Delivery delivery = receiver.receive(60, TimeUnit.SECONDS);
                assertThat(delivery).as("what follows %s", bodies).isNotNull();
                bodies.add(delivery.message().body());
            }
        }
        return bodies;
    }

    @Override
    public void close() {
        connection.close();
        client.close();
    }
}
