package io.trunkline.benchmarks.broker;

import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.trunkline.benchmarks.process.Processes;
import java.io.Closeable;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.buffer.ProtonBuffer;
import org.apache.qpid.protonj2.engine.Connection;
import org.apache.qpid.protonj2.engine.IncomingDelivery;
import org.apache.qpid.protonj2.engine.OutgoingDelivery;
import org.apache.qpid.protonj2.engine.Receiver;
import org.apache.qpid.protonj2.engine.Sender;
import org.apache.qpid.protonj2.engine.impl.ProtonDeliveryTagGenerator;
import org.apache.qpid.protonj2.types.messaging.Accepted;
import org.apache.qpid.protonj2.types.messaging.Target;

/**
 * The least that ProtonJ2's engine and Netty can do with a message: one thread accepts it, and copies it unread to each
 * consumer of its address. Nothing is stored, and only the client bounds what waits for credit.
 *
 * <p>These figures are from the same run and the same benchmark client as the broker's in docs/performance.md:
 *
 * <pre>
 * Work                               Deliveries a second   CPU per delivery
 * Queue, 100 B, prefetch 1000                  2,550,000            0.36 µs
 * Channel to 10 subscribers, 100 B             4,610,000            0.22 µs
 * Queue, 100 B, prefetch 1                        16,500              27 µs
 * </pre>
 *
 * <p>At 20,000 messages a second, the relay's median latency is 38 µs, its p99 is 598 µs (0.44 times Artemis's), and
 * its p99.9 is 3,383 µs.
 *
 * <p>Trunkline's channel delivers 1.7 times as much as the relay, which meets the target of at least 0.8 times.
 * Trunkline can be faster because it uses both processors, writes its transfers without the engine, and settles many
 * messages in one frame. So compare the CPU as well.
 */
final class Relay implements Closeable {
    private static final int CREDIT = 10_000;

    private record Outlet(Sender sender, Deque<ProtonBuffer> waiting) {
        void offer(ProtonBuffer message) {
            waiting.add(message);
            drain();
        }

        void drain() {
            while (!waiting.isEmpty() && sender.isSendable()) {
                sender.next().writeBytes(waiting.remove().setReadOffset(0));
            }
        }
    }

    private final EventLoopGroup thread = new MultiThreadIoEventLoopGroup(
            1, Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory());
    private final Map<String, List<Outlet>> outlets = new HashMap<>();
    private final List<RelaySocket> unflushed = new ArrayList<>();

    /** Returns the port, for which 0 chooses a free one. */
    int listen(int port) {
        Channel server = new ServerBootstrap()
                .group(thread)
                .channel(Epoll.isAvailable() ? EpollServerSocketChannel.class : NioServerSocketChannel.class)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        var socket = new RelaySocket(channel, unflushed);
                        serve(socket.start());
                        channel.pipeline().addLast(socket);
                    }
                })
                .bind(Processes.LOOPBACK, port)
                .syncUninterruptibly()
                .channel();
        return ((InetSocketAddress) server.localAddress()).getPort();
    }

    private void serve(Connection connection) {
        connection
                .openHandler(it -> it.setContainerId("relay").open())
                .sessionOpenHandler(session -> session.open())
                .receiverOpenHandler(this::takeFrom)
                .senderOpenHandler(this::giveTo)
                .closeHandler(it -> {
                    outlets.values()
                            .forEach(list -> list.removeIf(
                                    outlet -> outlet.sender().getConnection().equals(it)));
                    it.close();
                });
    }

    private List<Outlet> outletsOf(String address) {
        return outlets.computeIfAbsent(address, unused -> new ArrayList<>());
    }

    private void takeFrom(Receiver receiver) {
        Target target = receiver.getRemoteTarget();
        List<Outlet> consumers = outletsOf(target.getAddress());
        receiver.setSource(receiver.getRemoteSource())
                .setTarget(target)
                .deliveryReadHandler(delivery -> relay(delivery, consumers))
                .open()
                .addCredit(CREDIT);
    }

    private static void relay(IncomingDelivery delivery, List<Outlet> consumers) {
        if (delivery.isPartial()) {
            return;
        }
        ProtonBuffer message = delivery.readAll();
        for (Outlet outlet : consumers) {
            outlet.offer(message);
        }
        delivery.disposition(Accepted.getInstance(), true);
        if (delivery.getLink().getCredit() <= CREDIT / 2) {
            delivery.getLink().addCredit(CREDIT / 2);
        }
    }

    private void giveTo(Sender sender) {
        var outlet = new Outlet(sender, new ArrayDeque<>());
        outletsOf(sender.getRemoteSource().getAddress()).add(outlet);
        sender.setSource(sender.getRemoteSource())
                .setTarget(sender.<Target>getRemoteTarget())
                .setDeliveryTagGenerator(ProtonDeliveryTagGenerator.BUILTIN.POOLED.createGenerator())
                .deliveryStateUpdatedHandler(OutgoingDelivery::settle)
                .creditStateUpdateHandler(unused -> outlet.drain())
                .open();
    }

    @Override
    public void close() {
        thread.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
    }
}
