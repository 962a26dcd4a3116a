package io.trunkline.transport;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import org.jgroups.util.Util;

/** Stands in front of a member's port, so that a test can stop it reading, or break its connections. */
final class Relay implements Closeable {
    private final ServerSocket listener = new ServerSocket();
    private final List<Socket> sockets = new CopyOnWriteArrayList<>();
    private final Semaphore flowing = new Semaphore(1);

    Relay(int target) throws IOException {
        listener.setReceiveBufferSize(64 << 10);
        listener.bind(new InetSocketAddress(Cluster.LOOPBACK, 0));
        background(() -> {
            while (!listener.isClosed()) {
                Socket near = listener.accept();
                sockets.add(near);
                background(() -> {
                    try (near;
                            var far = new Socket(Cluster.LOOPBACK, target)) {
                        sockets.add(far);
                        background(() -> copy(far, near));
                        copy(near, far);
                    }
                });
            }
        });
    }

    int port() {
        return listener.getLocalPort();
    }

    void stopReading() {
        flowing.acquireUninterruptibly();
    }

    void resume() {
        flowing.release();
    }

    void breakConnections() {
        sockets.forEach(Util::close);
    }

    private void copy(Socket from, Socket to) throws IOException {
        try (from;
                to) {
            to.setTcpNoDelay(true);
            InputStream in = from.getInputStream();
            byte[] buffer = new byte[16 << 10];
            for (int bytes = in.read(buffer); bytes >= 0; bytes = in.read(buffer)) {
                flowing.acquireUninterruptibly();
                flowing.release();
                to.getOutputStream().write(buffer, 0, bytes);
            }
        }
    }

    private interface Work {
        void run() throws IOException;
    }

    private static void background(Work work) {
        var thread = new Thread(() -> {
            try {
                work.run();
            } catch (IOException ended) {
                // A closed socket is how every one of these threads ends.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    @Override
    public void close() throws IOException {
        listener.close();
        breakConnections();
        resume();
    }
}
