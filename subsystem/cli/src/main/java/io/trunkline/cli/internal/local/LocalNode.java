package io.trunkline.cli.internal.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.home.Installation;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** One node of a {@link LocalCluster}: a child process, which can be started again in the same home. */
public final class LocalNode {
    /** Several JVMs share the machine, and none lives long. */
    private static final String SMALL_JVM = "-Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData";

    private static final long BOOT_SECONDS = 90;

    private final Installation installation;
    private final Home home;
    private final String name;
    private final int portOffset;
    private final List<String> clusterOptions;
    private @Nullable Process process;
    private @Nullable NodeClient client;
    private boolean retired;
    private String jvmOptions = SMALL_JVM;
    private UnaryOperator<List<String>> editCommand = UnaryOperator.identity();

    LocalNode(Installation installation, Home home, String name, int portOffset, List<String> clusterOptions) {
        this.installation = installation;
        this.home = home;
        this.name = name;
        this.portOffset = portOffset;
        this.clusterOptions = clusterOptions;
    }

    /** Starts the node with further {@code run} options, and waits for its ready line. */
    public LocalNode start(String... options) throws CommandException, IOException, InterruptedException {
        Process started = launch(options);
        long deadlineNanos = System.nanoTime() + TimeUnit.SECONDS.toNanos(BOOT_SECONDS);
        while (!output().contains("Trunkline ready")) {
            if (started.waitFor(20, TimeUnit.MILLISECONDS) || System.nanoTime() - deadlineNanos > 0) {
                throw new CommandException("node " + name + " did not become ready. It printed:\n" + output());
            }
        }
        return this;
    }

    /** Starts the node, and does not wait. */
    public synchronized Process launch(String... options) throws IOException {
        if (retired || (process != null && process.isAlive())) {
            throw new IllegalStateException("node " + name + " is running, or its cluster is closed");
        }
        List<String> command = new ArrayList<>(List.of(installation.launcher().toString(), "run"));
        command.addAll(List.of("--home", home.directory().toString(), "--name", name));
        command.addAll(List.of("--port-offset", Integer.toString(portOffset)));
        command.addAll(
                List.of("--stop-with", Long.toString(ProcessHandle.current().pid())));
        command.addAll(clusterOptions);
        command.addAll(List.of(options));
        var builder = new ProcessBuilder(editCommand.apply(command))
                .redirectErrorStream(true)
                .redirectOutput(outputFile().toFile());
        builder.environment().put("JAVA_OPTS", jvmOptions);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        disconnect();
        process = builder.start();
        return process;
    }

    /** Adds to the {@code JAVA_OPTS} of every later start. */
    public synchronized void addJvmOptions(String options) {
        jvmOptions += " " + options;
    }

    /** Changes the command line of every later start. The process that it starts must become the node. */
    public synchronized void editCommand(UnaryOperator<List<String>> edit) {
        editCommand = edit;
    }

    /** Returns a connection to the running node, which ends with its process. */
    public synchronized NodeClient client() throws CommandException {
        if (client == null) {
            client = NodeClient.connect(home);
        }
        return client;
    }

    public synchronized Process process() {
        return Objects.requireNonNull(process, "the node was never started");
    }

    /** Returns what the latest process has printed so far. */
    public String output() throws IOException {
        return Files.exists(outputFile()) ? new String(Files.readAllBytes(outputFile()), UTF_8) : "";
    }

    public Home home() {
        return home;
    }

    public String name() {
        return name;
    }

    public int portOffset() {
        return portOffset;
    }

    /** Ends the process with SIGKILL, and waits until it has gone. */
    public synchronized void kill() {
        // onExit() waits by process id, which another process may have by now if this one ended long ago.
        if (process != null && process.isAlive()) {
            process.destroyForcibly().onExit().join();
        }
        disconnect();
    }

    synchronized void retire() {
        retired = true;
        kill();
    }

    private void disconnect() {
        if (client != null) {
            client.close();
            client = null;
        }
    }

    private Path outputFile() {
        return home.directory().resolveSibling(name + ".out");
    }
}
