package io.trunkline.management.spi.access;

import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.rmi.server.RMIClientSocketFactory;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import javax.net.ssl.SSLContext;
import javax.rmi.ssl.SslRMIClientSocketFactory;
import org.jspecify.annotations.Nullable;

/**
 * How the management ports face the network.
 *
 * @param tls none, for plain sockets
 * @param hostNames what a browser may call this node besides an IP address and localhost; {@code *.x} is one level
 */
public record PortExposure(Optional<SSLContext> tls, Supplier<Set<String>> hostNames) {
    /** For loopback. */
    public static final PortExposure PLAIN = new PortExposure(Optional.empty(), Set::of);

    public HttpServer httpServer(InetSocketAddress address) throws IOException {
        if (tls.isEmpty()) {
            return HttpServer.create(address, 0);
        }
        HttpsServer server = HttpsServer.create(address, 0);
        server.setHttpsConfigurator(new HttpsConfigurator(tls.get()));
        return server;
    }

    public ServerSocket serverSocket(InetAddress address, int port) throws IOException {
        return tls.isPresent()
                ? tls.get().getServerSocketFactory().createServerSocket(port, 0, address)
                : new ServerSocket(port, 0, address);
    }

    /** It travels to the client in a stub, so it must be a class of the JDK. */
    public @Nullable RMIClientSocketFactory clientSockets() {
        return tls.isPresent() ? new SslRMIClientSocketFactory() : null;
    }
}
