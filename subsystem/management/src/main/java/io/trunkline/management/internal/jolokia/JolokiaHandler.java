package io.trunkline.management.internal.jolokia;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.trunkline.management.spi.access.ManagementAccess;
import io.trunkline.management.spi.audit.ManagementCaller;
import java.io.IOException;
import java.util.List;
import javax.management.AttributeNotFoundException;
import org.jboss.logging.Logger;
import org.jolokia.core.api.LogHandler;
import org.jolokia.core.service.serializer.SerializeOptions;
import org.jolokia.jvmagent.handler.JolokiaHttpHandler;
import org.jolokia.server.core.config.ConfigKey;
import org.jolokia.server.core.config.StaticConfiguration;
import org.jolokia.server.core.restrictor.AllowAllRestrictor;
import org.jolokia.server.core.service.JolokiaServiceManagerFactory;
import org.jolokia.server.core.service.api.JolokiaServiceManager;
import org.jolokia.server.core.service.impl.ClasspathServiceCreator;
import org.jolokia.service.jmx.LocalRequestHandler;
import org.jolokia.service.serializer.JolokiaSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Jolokia over the guarded MBean server, started by its first request so that it costs nothing at boot. Its discovery
 * and proxy services are left out of the build.
 */
public final class JolokiaHandler implements HttpHandler {
    public static final String PATH = "/jolokia";

    private static final Logger LOG = Logger.getLogger("org.jolokia");

    private record Running(JolokiaServiceManager services, HttpHandler handler) {}

    private final ManagementAccess gate;
    private @Nullable Running running;

    public JolokiaHandler(ManagementAccess gate) {
        this.gate = gate;
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        exchange.setStreams(null, new MendedEscapes(exchange.getResponseBody()));
        Runnable leave = ManagementCaller.of(exchange).enter();
        try {
            running().handler().handle(exchange);
        } finally {
            leave.run();
        }
    }

    public synchronized void close() {
        if (running != null) {
            running.services().stop();
        }
    }

    private synchronized Running running() {
        if (running == null) {
            var configuration = new StaticConfiguration(
                    ConfigKey.AGENT_ID,
                    "trunkline-" + ProcessHandle.current().pid(),
                    ConfigKey.AGENT_CONTEXT,
                    PATH,
                    ConfigKey.MAX_DEPTH,
                    "15",
                    ConfigKey.INCLUDE_STACKTRACE,
                    "false");
            JolokiaServiceManager services =
                    JolokiaServiceManagerFactory.createJolokiaServiceManager(configuration, new Log(), new Limits());
            new ClasspathServiceCreator(JolokiaHttpHandler.class.getClassLoader(), "services")
                    .getServices(new Log()).stream()
                            .filter(service ->
                                    !(service instanceof JolokiaSerializer || service instanceof LocalRequestHandler))
                            .forEach(services::addService);
            services.addService(new Results());
            services.addService(new GuardedJolokia(gate));
            running = new Running(services, new JolokiaHttpHandler(services.start()));
        }
        return running;
    }

    /** An open channel that an operation returns is named. Jolokia's own serializer would call all its getters. */
    private static final class Results extends JolokiaSerializer {
        @Override
        public Object serialize(@Nullable Object value, List<String> path, SerializeOptions options)
                throws AttributeNotFoundException {
            return super.serialize(value instanceof AutoCloseable ? value.toString() : value, path, options);
        }
    }

    private static final class Limits extends AllowAllRestrictor {
        /** Jolokia asks once to admit a request, and again, not strictly, before it grants cross-origin access. */
        @Override
        public boolean isOriginAllowed(String origin, boolean onlyWhenStrict) {
            return onlyWhenStrict;
        }

        /** SiteCheck has judged the scheme, and admits a listed proxy that ends TLS. */
        @Override
        public boolean ignoreScheme() {
            return true;
        }
    }

    /** A failed request is the client's to report, and it gets the error in its response. */
    private static final class Log implements LogHandler {
        @Override
        public void debug(String message) {
            // These repeat whole requests, which may hold passwords.
        }

        @Override
        public void info(String message) {
            LOG.debug(message);
        }

        @Override
        public void error(String message, Throwable cause) {
            LOG.debug(message, cause);
        }

        @Override
        public boolean isDebug() {
            return false;
        }
    }
}
