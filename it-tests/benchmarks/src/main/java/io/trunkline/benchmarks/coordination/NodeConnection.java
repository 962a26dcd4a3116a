package io.trunkline.benchmarks.coordination;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.benchmarks.coordination.node.Request;
import io.trunkline.benchmarks.coordination.node.RequestServer;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;

/** The driver's end of a {@link RequestServer}. */
final class NodeConnection implements Closeable {
    private static final int PATIENCE_MILLIS = 120_000;

    private final int node;
    private final Socket socket;
    private final BufferedReader in;

    NodeConnection(int node, int port) throws IOException {
        this.node = node;
        socket = new Socket(InetAddress.getLoopbackAddress(), port);
        socket.setSoTimeout(PATIENCE_MILLIS);
        in = new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8));
    }

    void send(Request request, long... arguments) throws IOException {
        socket.getOutputStream().write((request + " " + RequestServer.format(arguments) + "\n").getBytes(UTF_8));
    }

    long[] answer() throws IOException {
        String line = in.readLine();
        if (line == null) {
            throw new IOException("node " + node + " has ended");
        }
        if (line.startsWith(RequestServer.FAILURE)) {
            throw new IOException("node " + node + ": " + line.substring(RequestServer.FAILURE.length()));
        }
        return RequestServer.parse(line);
    }

    long[] ask(Request request, long... arguments) throws IOException {
        send(request, arguments);
        return answer();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
