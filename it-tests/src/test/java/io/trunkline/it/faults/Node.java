package io.trunkline.it.faults;

import static io.trunkline.it.harness.Trunkline.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.TestNode;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** One node of a {@link Group}. */
final class Node implements AutoCloseable {
    /** A journal counts such a disk as nearly full when less than a quarter is free. */
    static final long DISK_BYTES = 320 << 20;

    static final String CLUSTER = "cluster";
    static final String JOURNAL = "journal";
    static final String REPLICATION = "trunkline:type=Replication";

    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY)
            .build();

    /** So little log is kept that a voter which returns needs a snapshot about as often as not. */
    private static final List<String> OPTIONS =
            List.of("--no-samples", "--voters", "A,B,C", "-Dtrunkline.snapshot.bytes=" + (4 << 20));

    final TestNode process;
    final String host;

    /** Rises at each start and ahead of each stop, so it is odd while the node is meant to be up. */
    private final AtomicInteger life = new AtomicInteger();

    private UnaryOperator<List<String>> command = UnaryOperator.identity();
    private FaultLibrary faults;

    /** By their directories in its data. */
    private final Map<String, SmallDisk> disks = new HashMap<>();

    Node(TestNode process, String host) {
        this.process = process;
        this.host = host;
    }

    /** Changes the command of every later start, after the changes that were made before. */
    void editCommand(UnaryOperator<List<String>> edit) {
        UnaryOperator<List<String>> before = command;
        command = usual -> edit.apply(before.apply(usual));
        process.editCommand(command);
    }

    /** Returns why this machine cannot {@link #equip} a node, if it cannot. */
    static Optional<String> equipmentObstacle() throws Exception {
        Optional<String> obstacle = FaultLibrary.obstacle();
        return obstacle.isPresent() ? obstacle : SmallDisk.obstacle();
    }

    /** Gives the node the fault library, and small disks for its replica and its journal. Due before its first start. */
    void equip() throws Exception {
        process.prepareHome(false);
        faults = new FaultLibrary();
        var disk = new SmallDisk(data().resolve(CLUSTER), DISK_BYTES);
        disks.put(CLUSTER, disk);
        disks.put(JOURNAL, disk.another(data().resolve(JOURNAL), DISK_BYTES));
        editCommand(usual -> disk.wrap(faults.wrap(usual)));
    }

    FaultLibrary faults() {
        return faults;
    }

    SmallDisk disk(String directory) {
        return disks.get(directory);
    }

    /** A directory of its data, as the test reaches it. */
    private Path reach(String directory) {
        return disks.containsKey(directory) ? disk(directory).contents() : data().resolve(directory);
    }

    Path localJournal() {
        return reach(JOURNAL);
    }

    String name() {
        return process.name();
    }

    int amqpPort() {
        return process.port(5672);
    }

    /** Far cheaper than an AMQP client that fails to connect, of which a booting node would meet hundreds. */
    boolean listens() {
        try (var socket = new Socket(host, amqpPort())) {
            return socket.isConnected();
        } catch (IOException e) {
            return false;
        }
    }

    int life() {
        return life.get();
    }

    boolean isUp() {
        return hasLivedSince(life());
    }

    boolean hasLivedSince(int earlierLife) {
        return earlierLife % 2 == 1 && earlierLife == life();
    }

    void launch() throws Exception {
        life.incrementAndGet();
        process.launch(Stream.concat(OPTIONS.stream(), Stream.of(TestCluster.quickDetection()))
                .toArray(String[]::new));
    }

    void awaitReady() {
        eventually().untilAsserted(() -> assertThat(process.output()).contains("Trunkline ready"));
    }

    /** Tells the clients that their links are about to break. */
    void expectDisconnects() {
        life.incrementAndGet();
    }

    /** Tells the clients that the node serves again, in the same process. */
    void markServingAgain() {
        life.incrementAndGet();
    }

    void wipe() throws IOException {
        if (disks.isEmpty()) {
            delete(data());
            return;
        }
        // A directory that is deleted takes the disk that is mounted on it away.
        for (Path parent : List.of(reach(CLUSTER), reach(JOURNAL), data())) {
            try (Stream<Path> children = Files.list(parent)) {
                for (Path child : children.filter(
                                it -> !disks.containsKey(it.getFileName().toString()))
                        .toList()) {
                    delete(child);
                }
            }
        }
    }

    String get(String attribute) throws Exception {
        return Objects.toString(process.get(REPLICATION, attribute), "");
    }

    long number(String attribute) throws Exception {
        return process.number(REPLICATION, attribute);
    }

    /** Calls an operation that changes the voters, which by itself would wait for an hour. */
    void change(String operation, Object... names) {
        Trial.say("  " + operation + List.of(names) + " through " + this);
        eventually().ignoreNoExceptions().alias(operation + " returns").until(() -> {
            process.invoke(REPLICATION, operation, names);
            return true;
        });
    }

    HttpResponse<String> health() throws Exception {
        return HTTP.send(request("health").timeout(Duration.ofSeconds(10)).build(), BodyHandlers.ofString());
    }

    HttpResponse<String> readiness() throws Exception {
        return HTTP.send(request("health/ready").timeout(Duration.ofSeconds(10)).build(), BodyHandlers.ofString());
    }

    HttpResponse<String> metrics() throws Exception {
        byte[] login = ("admin:" + process.home().password()).getBytes(UTF_8);
        HttpRequest request = request("metrics")
                .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(login))
                .timeout(Duration.ofSeconds(60))
                .build();
        return HTTP.send(request, BodyHandlers.ofString());
    }

    private HttpRequest.Builder request(String page) {
        return HttpRequest.newBuilder(URI.create("http://%s:%d/%s".formatted(host, process.port(8778), page)));
    }

    /** The node must have stopped. */
    Replica replica(String groupId) throws IOException {
        return Replica.read(
                name() + " in its life " + life() / 2, directory(groupId).resolve("journal"));
    }

    Path directory(String groupId) {
        return reach(CLUSTER).resolve(groupId);
    }

    /** Ratis names them log_FIRST-LAST and log_inprogress_FIRST. */
    List<Path> logSegments(String groupId) throws IOException {
        try (Stream<Path> files = Files.walk(directory(groupId).resolve("raft"))) {
            return files.filter(file -> file.getFileName().toString().startsWith("log_"))
                    .toList();
        }
    }

    long firstLogIndex(String groupId) throws IOException {
        return logSegments(groupId).stream()
                .mapToLong(file -> Long.parseLong(file.getFileName().toString().replaceAll("^\\D+|-.*", "")))
                .min()
                .orElse(0);
    }

    /** Committed or not. */
    Set<Event> eventsInLog(String groupId) throws IOException {
        Set<Event> events = new HashSet<>();
        for (Path segment : logSegments(groupId)) {
            events.addAll(Event.allIn(Files.readAllBytes(segment)));
        }
        return events;
    }

    Path data() {
        return process.home().directory().resolve("data");
    }

    static void delete(Path directory) throws IOException {
        try (Stream<Path> tree = Files.walk(directory)) {
            for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        }
    }

    @Override
    public void close() {
        disks.values().forEach(SmallDisk::close);
    }

    @Override
    public String toString() {
        return name();
    }
}
