package io.trunkline.management.internal.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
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

    private record Reply(int status, String type, ByteBuffer body) {
        static Reply refusal(int status, String text) {
            return new Reply(status, "text/plain", ByteBuffer.wrap(text.getBytes(UTF_8)));
        }
    }

    private static final String NOT_FOUND = "No such page. Start at /\n";

    @Override
    public void handle(HttpExchange exchange) throws IOException {
        try (exchange) {
            String method = exchange.getRequestMethod();
            boolean head = method.equals("HEAD");
            Reply reply = head || method.equals("GET")
                    ? find(exchange.getRequestURI().getPath())
                    : Reply.refusal(405, "This page can only be read\n");
            Headers headers = exchange.getResponseHeaders();
            headers.set("Allow", "GET, HEAD");
            headers.set("Content-Type", reply.type() + "; charset=utf-8");
            headers.set("Content-Security-Policy", POLICY);
            headers.set("X-Content-Type-Options", "nosniff");
            headers.set("Cache-Control", "no-store");
            exchange.sendResponseHeaders(
                    reply.status(), head ? -1 : reply.body().remaining());
            if (!head) {
                exchange.getResponseBody().write(reply.body().array());
            }
        }
    }

    private static Reply find(String path) throws IOException {
        if (path.equals("/")) {
            return file("index.html", "text/html");
        }
        Matcher asset = ASSET.matcher(path);
        return asset.matches()
                ? file(asset.group(1), requireNonNull(TYPES.get(asset.group(2))))
                : Reply.refusal(404, NOT_FOUND);
    }

    private static Reply file(String resource, String type) throws IOException {
        try (InputStream content = ConsolePages.class.getResourceAsStream(resource)) {
            return content == null
                    ? Reply.refusal(404, NOT_FOUND)
                    : new Reply(200, type, ByteBuffer.wrap(content.readAllBytes()));
        }
    }
}
