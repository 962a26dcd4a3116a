package io.trunkline.messaging.spi.runtime;

import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.trunkline.base.spi.threads.DaemonThreads;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** A fixed pool of serial executors, which also serve the sockets. What is pinned to a lane needs no lock. */
public final class Lanes implements AutoCloseable {
    private static final int CLOSE_SECONDS = 10;

    private final boolean epoll = Epoll.isAvailable();
    private final MultiThreadIoEventLoopGroup group;

    public Lanes(int count) {
        var names = new DefaultThreadFactory("trunkline-lane", true);
        // The lanes outlive the deployment whose router has them started, so they must not keep its class loader.
        ThreadFactory factory = task -> DaemonThreads.create(() -> names.newThread(task), Lanes.class.getClassLoader());
        group =
                new MultiThreadIoEventLoopGroup(
                        count, factory, epoll ? EpollIoHandler.newFactory() : NioIoHandler.newFactory()) {
                    @Override
                    protected IoEventLoop newChild(Executor threads, IoHandlerFactory io, Object... unused) {
                        return new LaneLoop(this, threads, io);
                    }
                };
        // Started at once, so that no lane inherits the thread locals of an application's thread.
        group.forEach(lane -> lane.execute(() -> {}));
    }

    public int count() {
        return group.executorCount();
    }

    /** In rotation. */
    public EventLoop next() {
        return group.next();
    }

    public EventLoopGroup group() {
        return group;
    }

    /** A count for each lane, which rises with each task that it begins. That is once a second on an idle lane. */
    public List<Long> steps() {
        List<Long> steps = new ArrayList<>();
        group.forEach(lane -> steps.add(((LaneLoop) lane).steps()));
        return steps;
    }

    /** Called on the lane by a task that goes through a whole backlog, so that the lane does not pass for stuck. */
    public static void countStep(Executor lane) {
        if (lane instanceof LaneLoop loop) {
            loop.countStep();
        }
    }

    /** The kind of listening socket that the lanes can serve. */
    public Class<? extends ServerSocketChannel> serverSocketType() {
        return epoll ? EpollServerSocketChannel.class : NioServerSocketChannel.class;
    }

    public Class<? extends SocketChannel> socketType() {
        return epoll ? EpollSocketChannel.class : NioSocketChannel.class;
    }

    @Override
    public void close() {
        group.shutdownGracefully(0, CLOSE_SECONDS, TimeUnit.SECONDS).awaitUninterruptibly();
    }
}
