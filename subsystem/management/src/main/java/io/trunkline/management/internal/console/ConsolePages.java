package io.trunkline.management.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import io.trunkline.management.internal.http.HttpReplies;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Serves the console's static files from this jar: its page at {@code /}, and the rest under {@code /console/}. */
public final class ConsolePages implements HttpHandler {
    /** No dot or slash in a part, so that no path reaches another of the jar's files. */
    private static final Pattern ASSET = Pattern.compile("/console/((?:[a-z]+/)?[a-z-]+\\.(css|js|svg))");

    private static final Map<String, String> TYPES =
            Map.of("css", "text/css", "js", "text/javascript", "svg", "image/svg+xml");

    /** Nothing inline and nothing from elsewhere; with trusted types, a browser also refuses to make markup of text. */
    private static final String POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
            + " connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
            + " require-trusted-types-for 'script'; trusted-types stack-file";

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        Headers headers = exchange.getResponseHeaders();
        headers.set("Allow", "GET, HEAD");
        headers.set("Content-Security-Policy", POLICY);
        headers.set("X-Content-Type-Options", "nosniff");
        String path = exchange.getRequestURI().getPath();
        Matcher asset = ASSET.matcher(path);
        if (!HttpReplies.onlyReads(exchange)) {
            HttpReplies.refuseWrite(exchange);
        } else if (path.equals("/")) {
            send(exchange, "index.html", "text/html");
        } else if (asset.matches()) {
            send(exchange, asset.group(1), requireNonNull(TYPES.get(asset.group(2))));
        } else {
            HttpReplies.notFound(exchange);
        }
    }

    private static void send(HttpExchange exchange, String resource, String type) throws IOException {
        try (InputStream content = ConsolePages.class.getResourceAsStream(resource)) {
            if (content == null) {
                HttpReplies.notFound(exchange);
            } else {
                HttpReplies.send(exchange, 200, type, new String(content.readAllBytes(), UTF_8));
            }
        }
    }
}
