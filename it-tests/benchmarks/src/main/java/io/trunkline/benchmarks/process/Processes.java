package io.trunkline.benchmarks.process;

import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The child processes and the data of one side of a cluster benchmark. Closing it, or ending the JVM, removes both. */
public final class Processes implements Closeable {
    public static final String LOOPBACK = "127.0.0.1";

    /** The heap of every side's JVMs. */
    public static final List<String> HEAP = List.of("-Xms1g", "-Xmx1g", "-XX:+UseG1GC", "-XX:+AlwaysPreTouch");

    private static final Duration PATIENCE = Duration.ofMinutes(2);

    public final Path data;

    private final Path output;
    private final String side;
    private final List<Process> started = new CopyOnWriteArrayList<>();
    private final List<Path> directories = new CopyOnWriteArrayList<>();

    public interface Condition {
        boolean holds() throws IOException, InterruptedException;
    }

    public Processes(Path output, String side) throws IOException {
        this.output = Files.createDirectories(output).toAbsolutePath();
        this.side = side;
        data = Files.createTempDirectory(this.output, side);
        directories.add(data);
        Runtime.getRuntime().addShutdownHook(new Thread(this::close));
    }

    /** Makes a directory for files that are only mapped. It is in memory where the system offers that. */
    public Path newMemoryDirectory() throws IOException {
        Path memory = Path.of("/dev/shm");
        Path directory = Files.createTempDirectory(Files.isWritable(memory) ? memory : data, side);
        directories.add(directory);
        return directory;
    }

    /** The java command of this JVM's own JDK, or another of its tools. */
    public static String jdkTool(String name) {
        return Path.of(System.getProperty("java.home"), "bin", name).toString();
    }

    public List<Long> pids() {
        return all().map(ProcessHandle::pid).toList();
    }

    public Path log(String name) {
        return output.resolve(side + "-" + name + ".log");
    }

    /** Sends all that it prints to its log. */
    public Process start(String name, ProcessBuilder builder) throws IOException {
        return start(builder.redirectErrorStream(true).redirectOutput(log(name).toFile()));
    }

    public Process start(ProcessBuilder builder) throws IOException {
        Process process = builder.start();
        started.add(process);
        return process;
    }

    /** Runs a command to its end, and returns what it has printed. */
    public String run(ProcessBuilder builder) throws IOException, InterruptedException {
        Process process = start("command", builder);
        if (!process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS) || process.exitValue() != 0) {
            throw new IOException(builder.command() + " has failed: " + Files.readString(log("command")));
        }
        return Files.readString(log("command"));
    }

    /** A condition that throws an IOException does not hold yet. */
    public void await(String what, Condition condition) throws IOException, InterruptedException {
        long deadlineNanos = System.nanoTime() + PATIENCE.toNanos();
        IOException last = null;
        while (System.nanoTime() - deadlineNanos < 0) {
            try {
                if (condition.holds()) {
                    return;
                }
            } catch (IOException e) {
                last = e;
            }
            Thread.sleep(100);
        }
        throw new IOException("waited in vain for " + what + "; see " + log("*"), last);
    }

    /** Of those that run, with their children. */
    public Duration cpuTime() {
        return all().flatMap(process -> process.info().totalCpuDuration().stream())
                .reduce(Duration.ZERO, Duration::plus);
    }

    private Stream<ProcessHandle> all() {
        return started.stream()
                .filter(Process::isAlive)
                .flatMap(process -> Stream.concat(process.descendants(), Stream.of(process.toHandle())));
    }

    /** Returns a number which, added to each of these, gives a free port below those of outgoing connections. */
    public static int freeOffset(int... ports) throws IOException {
        var random = new Random();
        for (int attempt = 0; attempt < 100; attempt++) {
            int offset = random.nextInt(4_000, 22_000);
            if (IntStream.of(ports).allMatch(port -> isFree(port + offset))) {
                return offset;
            }
        }
        throw new IOException("found no free ports on loopback");
    }

    private static boolean isFree(int port) {
        try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public synchronized void close() {
        all().toList().forEach(ProcessHandle::destroyForcibly);
        started.forEach(process -> process.onExit().join());
        directories.forEach(directory -> delete(directory.toFile()));
    }

    private static void delete(File file) {
        if (!Files.isSymbolicLink(file.toPath())) {
            Stream.ofNullable(file.listFiles()).flatMap(Stream::of).forEach(Processes::delete);
        }
        file.delete();
    }
}
