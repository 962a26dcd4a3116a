package io.trunkline.transport.internal;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.IoEventLoop;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SingleThreadIoEventLoop;
import io.netty.util.concurrent.FastThreadLocalThread;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.base.spi.threads.VitalThreads;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Starts and ends the transport's threads. */
@SuppressWarnings("FutureReturnValueIgnored") // Netty returns a future from every call.
final class TransportThreads {
    private TransportThreads() {}

    static EventLoopGroup single(String name, IoHandlerFactory io) {
        ThreadFactory threads = task -> DaemonThreads.create(
                () -> new FastThreadLocalThread(task, name), TransportThreads.class.getClassLoader());
        return new MultiThreadIoEventLoopGroup(1, threads, io) {
            @Override
            protected IoEventLoop newChild(Executor thread, IoHandlerFactory handler, Object... unused) {
                return new SingleThreadIoEventLoop(this, thread, handler) {
                    /** Netty would end the loop with no more than a warning. */
                    @Override
                    protected void run() {
                        VitalThreads.runLoop(super::run);
                    }
                };
            }
        };
    }

    /** Closes the loop's connections and ends its thread, without waiting for that. */
    static void end(EventLoopGroup loop) {
        loop.shutdownGracefully(0, TransportLimits.CLOSE_MILLIS, TimeUnit.MILLISECONDS);
    }
}
