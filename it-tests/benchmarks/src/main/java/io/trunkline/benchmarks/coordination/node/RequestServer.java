package io.trunkline.benchmarks.coordination.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.Map;
import java.util.stream.Collectors;

/** Answers the driver's requests on a loopback port, one line each. */
public final class RequestServer implements Closeable {
    /** Begins an answer that is a reason, and not numbers. */
    public static final String FAILURE = "!";

    public interface Handler {
        long[] answer(long[] arguments) throws Exception;
    }

    private final Map<Request, Handler> handlers = new EnumMap<>(Request.class);
    private final ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());

    public RequestServer() throws IOException {
        on(Request.COMPILE_TIME, none ->
                new long[] {ManagementFactory.getCompilationMXBean().getTotalCompilationTime()});
    }

    public void on(Request request, Handler handler) {
        handlers.put(request, handler);
    }

    /** The file in which a node gives its port, once it answers. */
    public static Path portFile(Path shared, int node) {
        return shared.resolve("port-" + node);
    }

    public static long[] parse(String numbers) {
        return numbers.isEmpty()
                ? new long[0]
                : Arrays.stream(numbers.split(" ", -1))
                        .mapToLong(Long::parseLong)
                        .toArray();
    }

    public static String format(long... numbers) {
        return Arrays.stream(numbers).mapToObj(Long::toString).collect(Collectors.joining(" "));
    }

    public void start(Path shared, int node) throws IOException {
        new Thread(this::serve, "benchmark-load").start();
        Path draft = Files.writeString(shared.resolve("draft-" + node), Integer.toString(listener.getLocalPort()));
        Files.move(draft, portFile(shared, node), StandardCopyOption.ATOMIC_MOVE);
    }

    private void serve() {
        try (Socket driver = listener.accept();
                var in = new BufferedReader(new InputStreamReader(driver.getInputStream(), UTF_8))) {
            for (String line = in.readLine(); line != null; line = in.readLine()) {
                driver.getOutputStream().write((answer(line) + "\n").getBytes(UTF_8));
            }
        } catch (IOException e) {
            System.getLogger(getClass().getName()).log(System.Logger.Level.DEBUG, "the driver has left", e);
        }
    }

    private String answer(String line) {
        try {
            String[] parts = line.split(" ", 2);
            Handler handler = handlers.get(Request.valueOf(parts[0]));
            return handler == null ? FAILURE + "it has no such work" : format(handler.answer(parse(parts[1])));
        } catch (Exception e) {
            System.getLogger(getClass().getName()).log(System.Logger.Level.WARNING, line + " has failed", e);
            return FAILURE + e.toString().replace('\n', ' ');
        }
    }

    @Override
    public void close() throws IOException {
        listener.close();
    }
}
