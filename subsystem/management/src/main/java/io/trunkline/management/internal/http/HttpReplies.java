package io.trunkline.management.internal.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;

/** Answers a request with text that no cache keeps. */
public final class HttpReplies {
    private HttpReplies() {}

    public static boolean onlyReads(HttpExchange exchange) {
        return exchange.getRequestMethod().matches("GET|HEAD");
    }

    public static void refuseWrite(HttpExchange exchange) throws IOException {
        exchange.getResponseHeaders().set("Allow", "GET, HEAD");
        send(exchange, 405, "text/plain", "This page can only be read\n");
    }

    public static void notFound(HttpExchange exchange) throws IOException {
        send(exchange, 404, "text/plain", "No such page. Start at /\n");
    }

    public static void send(HttpExchange exchange, int status, String type, String body) throws IOException {
        try (exchange) {
            exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
            exchange.getResponseHeaders().set("Cache-Control", "no-store");
            if (exchange.getRequestMethod().equals("HEAD")) {
                exchange.sendResponseHeaders(status, -1);
            } else {
                byte[] bytes = body.getBytes(UTF_8);
                exchange.sendResponseHeaders(status, bytes.length);
                exchange.getResponseBody().write(bytes);
            }
        }
    }
}
