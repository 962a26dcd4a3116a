package io.trunkline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Where members run: on loopback, or in a network namespace made for them, in which one can be black-holed. */
final class Network implements AutoCloseable {
    static final Network LOOPBACK = new Network(null);

    /** Table 9 leads to a bridge with no ports, which loses packets without a word to their sender. */
    private static final String SET_UP = """
            set -e
            PATH=$PATH:/usr/sbin:/sbin
            command -v nsenter >/dev/null
            ip link set lo up
            for i in 1 2 3; do ip address add 10.78.0.$i/32 dev lo; done
            ip link add name hole type bridge
            ip link set hole arp off up
            ip route add default dev hole table 9
            ip rule add priority 100 lookup local
            ip rule delete priority 0
            echo ready
            exec cat
            """;

    private final @Nullable Process holder;

    private Network(@Nullable Process holder) {
        this.holder = holder;
    }

    /** Fails, with the reason, where no namespace can be made. */
    static Network isolated() throws IOException {
        Process holder = new ProcessBuilder("unshare", "--map-root-user", "--net", "sh", "-c", SET_UP)
                .redirectErrorStream(true)
                .start();
        String answer = holder.inputReader(UTF_8).readLine();
        if (!"ready".equals(answer)) {
            holder.destroyForcibly();
            throw new IOException(answer == null ? "nsenter is missing" : answer);
        }
        return new Network(holder);
    }

    String host(int member) {
        return holder == null ? "127.0.0.1" : "10.78.0." + (member + 1);
    }

    List<String> inside(List<String> command) {
        return holder == null
                ? command
                : Stream.concat(
                                Stream.of(
                                        "nsenter",
                                        "--target=" + holder.pid(),
                                        "--user",
                                        "--net",
                                        "--preserve-credentials"),
                                command.stream())
                        .toList();
    }

    void blackHole(int member) throws IOException, InterruptedException {
        if (holder == null) {
            throw new IllegalStateException("black holes are made only in a namespace of our own");
        }
        run(inside(List.of(
                "sh",
                "-ec",
                "PATH=$PATH:/usr/sbin:/sbin; for side in from to; do ip rule add priority 1 $side $0 lookup 9; done",
                host(member))));
    }

    static void run(List<String> command) throws IOException, InterruptedException {
        if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
            throw new IOException("this failed: " + command);
        }
    }

    @Override
    public void close() {
        if (holder != null) {
            holder.destroyForcibly();
        }
    }
}
