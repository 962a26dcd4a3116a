package io.trunkline.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.trunkline.it.harness.Trunkline;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Addresses beyond loopback, and the default ports, in a network namespace that is connected to nothing. */
@Tag("slow")
class BindIT {
    private static final String NETWORK = """
            set -e
            PATH=$PATH:/usr/sbin:/sbin
            ip link set lo up
            ip link add near type veth peer name far
            ip address add 192.0.2.1/24 dev near
            ip link set near up
            ip link set far up
            """;

    private static final String TWO_NODES = """
            start() {
                name=$1
                shift
                "$0" run --home "$name" --name "$name" --seeds 192.0.2.1:7800 --insecure --stop-with $$ "$@" >"$name.out" 2>&1 &
                until grep -qs 'Trunkline ready' "$name.out"; do
                    kill -0 $! || { cat "$name.out"; exit 1; }
                    sleep 0.1
                done
            }
            start A --bind 0.0.0.0
            a=$!
            start B --bind 192.0.2.1 --port-offset 1
            "$0" status --home A
            "$0" status --home B
            kill $a $!
            wait
            """;

    @Test
    void nodesOnAnOutsideAddressJoinAndCanBeManaged(@TempDir Path temp) throws Exception {
        Trunkline.Result probe = Trunkline.run(new ProcessBuilder("sh", "-c", "unshare -rn sh -c \"$0\"", NETWORK));
        assumeTrue(probe.exit() == 0, "no network namespace can be made here: " + probe.err());

        ProcessBuilder builder = Trunkline.builder().directory(temp.toFile());
        builder.command(
                "unshare",
                "-rn",
                "sh",
                "-c",
                NETWORK + TWO_NODES,
                builder.command().get(0));

        assertThat(Trunkline.run(builder).assertSucceeded())
                .contains("http://192.0.2.1:8778/", "rmi://192.0.2.1:9999/jmxrmi", "http://192.0.2.1:8779/")
                .containsPattern("(?m)^tcp +true +A +1 +A, B$");
    }
}
