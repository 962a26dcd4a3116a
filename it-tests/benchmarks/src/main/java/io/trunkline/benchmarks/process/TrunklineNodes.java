package io.trunkline.benchmarks.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Three voters, run from the distribution as a user would run them. */
public final class TrunklineNodes implements Closeable {
    public static final Path LAUNCHER = Path.of("subsystem/dist/target/trunkline/bin/trunkline");
    public static final List<String> NAMES = List.of("A", "B", "C");

    private static final Pattern VALUE = Pattern.compile("\"value\":\"?([^\",}]*)");

    public final Processes processes;

    private final List<String> jvmOptions;
    private final HttpClient http = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();
    private final int offset = Processes.freeOffset(
            ports().flatMap(port -> IntStream.range(port, port + NAMES.size())).toArray());
    private final Map<Integer, Process> running = new HashMap<>();

    public TrunklineNodes(Path output, List<String> jvmOptions) throws IOException {
        this.processes = new Processes(output, "trunkline");
        this.jvmOptions = jvmOptions;
    }

    /** Those of a node with no offset. */
    public static IntStream ports() {
        return IntStream.of(5672, 7800, 7830, 7860, 8778, 9999);
    }

    public void start() throws IOException, InterruptedException {
        for (int node = 0; node < NAMES.size(); node++) {
            launch(node);
        }
        awaitLeader();
    }

    /** Runs the trunkline command against the first node. */
    public void run(String words) throws IOException, InterruptedException {
        processes.run(command(0, words));
    }

    public void launch(int node) throws IOException {
        String seeds = IntStream.range(0, NAMES.size())
                .mapToObj(other -> Processes.LOOPBACK + ":" + (7800 + offset + other))
                .collect(Collectors.joining(","));
        ProcessBuilder builder = command(
                node,
                "run --no-samples --voters A,B,C --name %s --port-offset %d --seeds %s --cluster %s"
                        .formatted(NAMES.get(node), offset + node, seeds, processes.data.getFileName()));
        builder.environment().put("JAVA_OPTS", String.join(" ", jvmOptions));
        running.put(node, processes.start(NAMES.get(node), builder));
    }

    /** Waits until all three serve, under one leader, and have applied what it has committed. */
    public int awaitLeader() throws IOException, InterruptedException {
        processes.await("three Trunkline nodes with one leader", () -> {
            String leader = get(0, "Leader");
            if (!NAMES.contains(leader)) {
                return false;
            }
            long committed = Long.parseLong(get(NAMES.indexOf(leader), "CommitIndex"));
            for (int node = 0; node < NAMES.size(); node++) {
                if (!get(node, "State").equals("SERVING")
                        || !get(node, "Leader").equals(leader)
                        || Long.parseLong(get(node, "AppliedIndex")) < committed) {
                    return false;
                }
            }
            return true;
        });
        return NAMES.indexOf(get(0, "Leader"));
    }

    public int port(int node) {
        return 5672 + offset + node;
    }

    public void signal(int node, String signal) throws IOException, InterruptedException {
        processes.run(new ProcessBuilder(
                "sh", "-c", "kill -s " + signal + " " + process(node).pid()));
    }

    public void kill(int node) {
        process(node).destroyForcibly().onExit().join();
    }

    public Process process(int node) {
        return requireNonNull(running.get(node));
    }

    private String get(int node, String attribute) throws IOException, InterruptedException {
        return jolokia(
                node,
                "{\"type\":\"read\",\"mbean\":\"trunkline:type=Replication\",\"attribute\":\"%s\"}"
                        .formatted(attribute));
    }

    /** Posts a request, and returns the answer's value, which must be a number or a word. */
    public String jolokia(int node, String json) throws IOException, InterruptedException {
        String login = "admin:"
                + Files.readString(home(node).resolve("conf/admin.password")).strip();
        URI uri = URI.create("http://%s:%d/jolokia/".formatted(Processes.LOOPBACK, 8778 + offset + node));
        HttpRequest request = HttpRequest.newBuilder(uri)
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString(json))
                .timeout(Duration.ofSeconds(10))
                .build();
        String answer = http.send(request, HttpResponse.BodyHandlers.ofString()).body();
        Matcher value = VALUE.matcher(answer);
        if (!value.find()) {
            throw new IOException(uri + " has answered " + answer);
        }
        return value.group(1);
    }

    private ProcessBuilder command(int node, String words) {
        List<String> command = new ArrayList<>(List.of(LAUNCHER.toString()));
        command.addAll(List.of(words.split(" ", -1)));
        command.addAll(List.of("--home", home(node).toString()));
        var builder = new ProcessBuilder(command);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return builder;
    }

    public Path home(int node) {
        return processes.data.resolve(NAMES.get(node));
    }

    @Override
    public void close() {
        processes.close();
    }
}
