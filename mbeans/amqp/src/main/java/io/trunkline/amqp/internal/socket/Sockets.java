package io.trunkline.amqp.internal.socket;

import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.function.Consumer;

/** Helps to open the sockets for clients, brokers and routers, and to say why one has failed. */
public final class Sockets {
    private Sockets() {}

    public static InetSocketAddress toBind(String host, int port) {
        var address = new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new IllegalStateException("the bind address '" + host + "' is no known host or address");
        }
        return address;
    }

    public static <C extends Channel> ChannelInitializer<C> initializer(Consumer<C> addHandlers) {
        return new ChannelInitializer<>() {
            @Override
            protected void initChannel(C socket) {
                addHandlers.accept(socket);
            }
        };
    }

    /** In the same words on every transport, so without the name of the system call, which only epoll gives. */
    public static String reason(Throwable failure) {
        return Objects.requireNonNullElse(failure.getMessage(), failure.toString())
                .replaceFirst("^\\w+\\(\\.\\.\\) failed[^:]*: ", "");
    }
}
