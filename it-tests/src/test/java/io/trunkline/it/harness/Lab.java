package io.trunkline.it.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Machines on a switch that is connected to nothing else. Each is a network namespace and a directory, with
 * {@code trunkline} on its path and an {@code scp} that copies between those directories.
 */
public final class Lab implements AutoCloseable {
    /** A machine lasts as long as its keeper's input is open, so none outlives the test. */
    public record Machine(String name, String address, Path directory, Process keeper) {}

    private static final String SCP = """
            #!/bin/sh
            exec cp "$1" "$2" "../${3%%:*}/${3#*:}"
            """;

    private final Path root;
    private final Machine hub;
    private final Deque<Process> processes = new ArrayDeque<>();

    /** Skips the test, with the reason, where no namespace can be made. */
    public Lab(Path root) throws Exception {
        Trunkline.Result probe = probe();
        assumeTrue(probe.exit() == 0, "no network namespace can be made here: " + probe.err());
        this.root = root;
        Path scp =
                Files.writeString(Files.createDirectories(root.resolve("bin")).resolve("scp"), SCP);
        assertThat(scp.toFile().setExecutable(true)).isTrue();
        hub = new Machine("hub", "", root, keep(List.of("unshare", "-rn")));
        run(hub, "ip link add name hub type bridge mcast_snooping 0; ip link set hub up")
                .assertSucceeded();
    }

    private static Trunkline.Result probe() throws Exception {
        String script =
                "PATH=$PATH:/usr/sbin:/sbin unshare -rn sh -ec 'ip link add name hub type bridge; ip link add near type veth; nsenter -V'";
        return Trunkline.run(new ProcessBuilder("sh", "-c", script));
    }

    private Process keep(List<String> prefix) throws IOException {
        List<String> command = new ArrayList<>(prefix);
        command.addAll(List.of("sh", "-c", "echo inside; exec cat"));
        Process keeper = new ProcessBuilder(command).redirectErrorStream(true).start();
        processes.push(keeper);
        BufferedReader output = keeper.inputReader();
        assertThat(output.readLine()).isEqualTo("inside");
        return keeper;
    }

    private static List<String> enter(Machine machine, String... command) {
        String pid = Long.toString(machine.keeper().pid());
        return Stream.concat(Stream.of("nsenter", "-t", pid, "-U", "-n", "--preserve-credentials"), Stream.of(command))
                .toList();
    }

    public Machine add(String name, String address) throws Exception {
        var machine = new Machine(
                name, address, Files.createDirectories(root.resolve(address)), keep(enter(hub, "unshare", "-n")));
        run(
                        hub,
                        "ip link add name to-%s type veth peer name eth0 netns %d; ip link set to-%1$s master hub up"
                                .formatted(name, machine.keeper().pid()))
                .assertSucceeded();
        run(machine, "ip link set lo up; ip address add $ADDRESS/24 dev eth0; ip link set eth0 up")
                .assertSucceeded();
        return machine;
    }

    private ProcessBuilder shell(Machine machine, String script) {
        ProcessBuilder builder = Trunkline.builder().command(enter(machine, "sh", "-ec", script));
        Map<String, String> environment = builder.environment();
        environment.keySet().removeIf(name -> name.toLowerCase(Locale.ROOT).endsWith("_proxy"));
        environment.putAll(Map.of("NAME", machine.name(), "ADDRESS", machine.address()));
        environment.merge("JAVA_OPTS", TestCluster.STEADY_LEADER, (usual, more) -> usual + " " + more);
        environment.merge(
                "PATH",
                root.resolve("bin") + ":" + Trunkline.INSTALLATION.launcher().getParent(),
                (usual, ours) -> ours + ":" + usual + ":/usr/sbin:/sbin");
        return builder.directory(machine.directory().toFile());
    }

    public Trunkline.Result run(Machine machine, String script) throws Exception {
        return Trunkline.run(shell(machine, script));
    }

    /** For a script that ends in {@code trunkline run}. */
    public Process launch(Machine machine, String script) throws IOException {
        Path output = machine.directory().resolve("output");
        processes.push(shell(machine, script)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start());
        return processes.getFirst();
    }

    public static String output(Machine machine) throws IOException {
        return Files.readString(machine.directory().resolve("output"));
    }

    @Override
    public void close() {
        for (Process process : processes) {
            List<ProcessHandle> all = Stream.concat(process.descendants(), Stream.of(process.toHandle()))
                    .toList();
            all.forEach(ProcessHandle::destroyForcibly);
            process.onExit().join();
        }
    }
}
