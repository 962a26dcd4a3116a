package io.trunkline.amqp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.trunkline.amqp.internal.socket.Sockets;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.messaging.spi.link.Publisher;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.router.Router;
import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;

/** The process of {@link ShortageTest}: a router and a listener, and an application that uses up what it is told to. */
final class ShortageHost {
    /** Room for the frames of the test's message, and not for joining them. */
    private static final long SPARED_HEAP_BYTES = 24 << 20;

    private static final List<Object> HELD = new ArrayList<>();

    private ShortageHost() {}

    public static void main(String[] args) throws Exception {
        var router = new Router();
        router.create();
        var listener = new AmqpListener(router);
        listener.setPort(0);
        listener.setMemoryWaitMillis(200);
        listener.start();
        router.bind("a", new AcceptingStore());
        // A node has logged before it serves, and so has read the JDK's files that logging needs.
        System.getLogger(ShortageHost.class.getName()).log(Level.INFO, "Started");
        // A node's classes are in jars that are open already. Here each is a file of its own.
        Class.forName(Sockets.class.getName());
        System.out.println(listener.getBoundPort());
        var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String command = commands.readLine(); command != null; command = commands.readLine()) {
            switch (command) {
                case "files" -> holdFiles();
                case "direct" -> holdDirectMemory();
                case "heap" -> holdHeap();
                case "release" -> release();
                default -> {}
            }
            System.out.println("connections " + listener.getConnectionCount() + ", links " + listener.getLinkCount()
                    + ", bytes " + router.getMemoryUsedBytes() + "; " + listener.getLastFailure());
        }
    }

    private static void holdFiles() {
        try {
            while (true) {
                HELD.add(new FileInputStream("/dev/null"));
            }
        } catch (IOException full) {
            // That was the last descriptor.
        }
    }

    private static void holdDirectMemory() {
        for (int size = 1 << 20; size >= 256; ) {
            try {
                HELD.add(ByteBufAllocator.DEFAULT.directBuffer(size));
            } catch (OutOfMemoryError full) {
                size /= 16;
            }
        }
    }

    private static void holdHeap() {
        System.gc();
        Runtime heap = Runtime.getRuntime();
        for (long free = heap.maxMemory() - heap.totalMemory() + heap.freeMemory();
                free > SPARED_HEAP_BYTES;
                free -= 1 << 16) {
            HELD.add(new byte[1 << 16]);
        }
    }

    private static void release() throws IOException {
        for (Object held : HELD) {
            if (held instanceof FileInputStream file) {
                file.close();
            } else if (held instanceof ByteBuf buffer) {
                buffer.release();
            }
        }
        HELD.clear();
    }

    /** Keeps nothing. */
    private static final class AcceptingStore implements Destination {
        @Override
        public void attach(Attach request, Client client) {
            var publisher = (Publisher) client;
            publisher.attached(new Publisher.Inlet() {
                @Override
                public void send(List<Message> messages) {
                    publisher.update(
                            List.of(new Publisher.Receipt(messages.size(), 1, WriteOutcome.ACCEPTED)), messages.size());
                }

                @Override
                public void skip(int messages) {}

                @Override
                public void detach(EndCause cause) {}
            });
            publisher.update(List.of(), 10);
        }
    }
}
