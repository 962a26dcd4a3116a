package io.trunkline.management.spi.endpoint;

import com.sun.net.httpserver.Authenticator;
import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpServer;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.management.internal.console.ConsolePages;
import io.trunkline.management.internal.http.BasicLogin;
import io.trunkline.management.internal.http.HealthPage;
import io.trunkline.management.internal.http.HttpReplies;
import io.trunkline.management.internal.http.SiteCheck;
import io.trunkline.management.internal.jolokia.JolokiaHandler;
import io.trunkline.management.internal.metrics.MetricsHandler;
import io.trunkline.management.spi.access.ManagementAccess;
import io.trunkline.management.spi.access.PortExposure;
import io.trunkline.management.spi.health.NodeReadiness;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** The HTTP port: {@code /health} for anyone, and the console and {@code /jolokia/} behind the password. */
public final class HttpEndpoint implements AutoCloseable {
    /** Requests served at once. The server closes the connection of one more. */
    private static final int MAX_REQUESTS = 64;

    private final HttpServer server;
    private final SiteCheck siteCheck;
    private final JolokiaHandler jolokia;
    private final ExecutorService workers = new ThreadPoolExecutor(
            0,
            MAX_REQUESTS,
            30,
            TimeUnit.SECONDS,
            new SynchronousQueue<>(),
            DaemonThreads.named("trunkline-http", Thread.currentThread().getContextClassLoader()));

    private HttpEndpoint(HttpServer server, SiteCheck siteCheck, ManagementAccess gate) {
        jolokia = new JolokiaHandler(gate);
        this.server = server;
        this.siteCheck = siteCheck;
    }

    public static HttpEndpoint start(
            InetSocketAddress address, PortExposure exposure, ManagementAccess gate, NodeReadiness readiness)
            throws IOException {
        // Without these, a client that never finishes its request holds a worker for good, and replies wait on Nagle.
        System.getProperties().putIfAbsent("sun.net.httpserver.maxReqTime", "30");
        System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
        var endpoint = new HttpEndpoint(exposure.httpServer(address), new SiteCheck(exposure), gate);
        endpoint.serve(gate, readiness);
        return endpoint;
    }

    @Override
    public void close() {
        server.stop(0);
        workers.shutdownNow();
        jolokia.close();
    }

    private void serve(ManagementAccess gate, NodeReadiness readiness) {
        Authenticator password = new BasicLogin(gate);
        context("/health", health(() -> HealthPage.overall(readiness)));
        context("/health/live", health(() -> HealthPage.live(readiness)));
        context("/health/ready", health(() -> HealthPage.ready(readiness)));
        context(MetricsHandler.PATH, page(new MetricsHandler(gate.unguarded(), readiness)))
                .setAuthenticator(password);
        context("/", new ConsolePages()).setAuthenticator(password);
        context(JolokiaHandler.PATH, sameSiteOnly(jolokia)).setAuthenticator(password);
        server.setExecutor(this::execute);
        server.start();
    }

    /** An error would end the server's one dispatcher, while a refusal only closes the connection. */
    private void execute(Runnable request) {
        try {
            workers.execute(request);
        } catch (OutOfMemoryError noThread) {
            throw new RejectedExecutionException(noThread);
        }
    }

    /** Every path is made here, so that none escapes the check. */
    private HttpContext context(String path, HttpHandler handler) {
        HttpContext context = server.createContext(path, handler);
        context.getFilters().add(siteCheck);
        return context;
    }

    /** A context matches by prefix; a page is its exact path, and read-only. */
    private static HttpHandler page(HttpHandler handler) {
        return exchange -> {
            String path = exchange.getRequestURI().getPath();
            if (!exchange.getHttpContext().getPath().equals(path)) {
                HttpReplies.notFound(exchange);
            } else if (HttpReplies.onlyReads(exchange)) {
                handler.handle(exchange);
            } else {
                HttpReplies.refuseWrite(exchange);
            }
        };
    }

    /** A browser that knows the password sends it on behalf of any page, and Jolokia runs operations on a GET. */
    public static HttpHandler sameSiteOnly(HttpHandler handler) {
        return exchange -> {
            String site = exchange.getRequestHeaders().getFirst("Sec-Fetch-Site");
            String agent = String.valueOf(exchange.getRequestHeaders().getFirst("User-Agent"));
            boolean posted = exchange.getRequestMethod().equals("POST");
            if (site == null && agent.startsWith("Mozilla/") && !posted) {
                // Over plain HTTP beyond loopback, a browser says whose page is calling only in a POST's Origin.
                HttpReplies.send(
                        exchange, 403, "text/plain", "A browser must use POST here, or the node must use TLS\n");
            } else if (site == null || site.equals("none") || site.equals("same-origin")) {
                handler.handle(exchange);
            } else {
                HttpReplies.send(exchange, 403, "text/plain", "Pages from other sites may not call this node\n");
            }
        };
    }

    private static HttpHandler health(Supplier<HealthPage> source) {
        return page(exchange -> {
            HealthPage answer = source.get();
            HttpReplies.send(exchange, answer.code(), "application/json", answer.json());
        });
    }
}
