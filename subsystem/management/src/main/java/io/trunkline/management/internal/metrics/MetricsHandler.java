package io.trunkline.management.internal.metrics;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.instrumentation.jvm.JvmMetrics;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.prometheus.metrics.model.snapshots.MetricSnapshots;
import io.trunkline.management.internal.http.HttpReplies;
import io.trunkline.management.internal.jmx.MBeanReader;
import io.trunkline.management.spi.health.NodeReadiness;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import javax.management.MBeanServer;

/** {@code /metrics}, in Prometheus's text format. The library is loaded by the first scrape, and costs nothing at boot. */
public final class MetricsHandler implements HttpHandler {
    public static final String PATH = "/metrics";

    /** Each holds all its samples until they are sent. */
    private static final int MOST_SCRAPES = 4;

    private static final int BUFFER_BYTES = 64 << 10;

    private final Semaphore scrapes = new Semaphore(MOST_SCRAPES);
    private final NodeMetrics node;

    public MetricsHandler(MBeanServer server, NodeReadiness readiness) {
        node = new NodeMetrics(new MBeanReader(server), readiness);
    }

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        String query = Objects.requireNonNullElse(exchange.getRequestURI().getQuery(), "");
        if (!scrapes.tryAcquire()) {
            HttpReplies.send(exchange, 503, "text/plain", MOST_SCRAPES + " scrapes are under way; try again\n");
            return;
        }
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", PrometheusTextFormatWriter.CONTENT_TYPE);
            exchange.getResponseHeaders().set("Cache-Control", "no-store");
            if (exchange.getRequestMethod().equals("HEAD")) {
                exchange.sendResponseHeaders(200, -1);
                return;
            }
            MetricSamples samples = node.read(!List.of(query.split("&", -1)).contains("stores=false"));
            var all = new MetricSnapshots(Stream.concat(samples.snapshots(), Jvm.METRICS.scrape().stream())
                    .toList());
            try (OutputStream out = body(exchange)) {
                PrometheusTextFormatWriter.create().write(out, all);
            }
        } finally {
            scrapes.release();
        }
    }

    private static OutputStream body(HttpExchange exchange) throws IOException {
        String accepted = exchange.getRequestHeaders().getFirst("Accept-Encoding");
        boolean compressed = accepted != null && accepted.contains("gzip");
        if (compressed) {
            exchange.getResponseHeaders().set("Content-Encoding", "gzip");
        }
        exchange.sendResponseHeaders(200, 0);
        OutputStream out = exchange.getResponseBody();
        return new BufferedOutputStream(compressed ? new QuickGzip(out) : out, BUFFER_BYTES);
    }

    private static final class QuickGzip extends GZIPOutputStream {
        QuickGzip(OutputStream out) throws IOException {
            super(out, BUFFER_BYTES);
            def.setLevel(Deflater.BEST_SPEED);
        }
    }

    private static final class Jvm {
        static final PrometheusRegistry METRICS = new PrometheusRegistry();

        static {
            JvmMetrics.builder().register(METRICS);
        }

        private Jvm() {}
    }
}
