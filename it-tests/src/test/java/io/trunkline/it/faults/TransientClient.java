package io.trunkline.it.faults;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.Socket;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Client;
import org.apache.qpid.protonj2.client.Connection;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.Sender;

/**
 * Comes and goes: it connects, sends itself a reply, subscribes, and leaves with its links open; hangs up on a handshake;
 * and asks for the metrics. It also writes large events, so that the journals go through many segments.
 */
final class TransientClient extends Worker {

    private static final byte[] SASL_HEADER = {'A', 'M', 'Q', 'P', 3, 1, 0, 0};
    private static final long WAIT_SECONDS = 60;

    private final Node node;
    private Client client;
    private Sender local;
    private Sender clustered;

    TransientClient(Node node, History history) {
        super("visitor-at-" + node, List.of(node), history);
        this.node = node;
    }

    static String ballastOf(Node node) {
        return "ballast-at-" + node;
    }

    @Override
    void attach(Connection connection) throws Exception {
        client = connection.client();
        local = connection.openSender(ballastOf(node)).openFuture().get();
        clustered = connection.openSender(Load.BALLAST).openFuture().get();
    }

    @Override
    void step() throws Exception {
        try (Connection visit = client.connect(node.host, node.amqpPort())) {
            Receiver replies = visit.openDynamicReceiver();
            visit.openSender(replies.address()).send(Message.create("hello"));
            requireNonNull(replies.receive(WAIT_SECONDS, TimeUnit.SECONDS), "the reply");
            visit.openReceiver(Load.LOG.name()).openFuture().get();
        }
        try (var socket = new Socket(node.host, node.amqpPort())) {
            socket.getOutputStream().write(SASL_HEADER);
        }
        if (progress.incrementAndGet() % 5 == 0) {
            HttpResponse<String> metrics = node.metrics();
            if (metrics.statusCode() != 200) {
                throw new IOException("/metrics answered " + metrics.statusCode() + ": " + metrics.body());
            }
        }
        // The clustered journal gets what all three nodes' visitors write.
        local.send(Message.create(new byte[360_000]).durable(true));
        clustered.send(Message.create(new byte[120_000]).durable(true));
        Thread.sleep(3_000);
    }
}
