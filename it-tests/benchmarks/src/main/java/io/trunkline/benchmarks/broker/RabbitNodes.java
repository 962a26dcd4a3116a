package io.trunkline.benchmarks.broker;

import io.trunkline.benchmarks.process.Processes;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Three RabbitMQ nodes with one quorum queue. They, their tools and their own epmd listen on loopback alone. */
final class RabbitNodes implements Closeable {
    static final String QUEUE = "/queues/orders";

    private static final int NODES = 3;
    private static final int AMQP_PORT = 5_000;
    private static final int PEER_PORT = 5_010;
    private static final int EPMD_PORT = 5_020;

    private static final String CONFIGURATION = """
            listeners.tcp.1 = 127.0.0.1:%d
            distribution.listener.interface = 127.0.0.1
            cluster_formation.peer_discovery_backend = classic_config
            cluster_formation.classic_config.nodes.1 = rabbit0@localhost
            cluster_formation.classic_config.nodes.2 = rabbit1@localhost
            cluster_formation.classic_config.nodes.3 = rabbit2@localhost
            log.console = true
            log.file = false
            """;

    /** Prints the number of replicas, and the leader. */
    private static final String DECLARE = """
            {new, Queue} = rabbit_amqqueue:declare(rabbit_misc:r(<<"/">>, queue, <<"orders">>), true, false,
                [{<<"x-queue-type">>, longstr, <<"quorum">>}], none, <<"benchmark">>),
            {ok, Members, {_, Leader}} = ra:members(amqqueue:get_pid(Queue)),
            {length(Members), Leader}.""";

    final Processes processes;

    private final Path prefix;
    private final List<String> settings;
    private final int offset = Processes.freeOffset(IntStream.of(AMQP_PORT, PEER_PORT, EPMD_PORT)
            .flatMap(port -> IntStream.range(port, port + NODES))
            .toArray());

    /** @param settings of the application {@code rabbit}, each an Erlang pair such as {@code {max_link_credit,128}} */
    RabbitNodes(Path output, Path prefix, List<String> settings) throws IOException {
        this.prefix = prefix.toAbsolutePath();
        this.settings = settings;
        if (!Files.isExecutable(script("rabbitmq-server"))) {
            throw new IOException("there is no RabbitMQ in " + prefix + "; install it with 'micromamba create -p "
                    + prefix + " --override-channels -c conda-forge rabbitmq-server=4', or give --rabbitmq");
        }
        this.processes = new Processes(output, "rabbitmq");
    }

    /** Returns the AMQP port of the queue's leader. */
    int start() throws IOException, InterruptedException {
        processes.start("epmd", command(0, prefix.resolve("bin/epmd"), "-address", Processes.LOOPBACK));
        Path cookie = Files.writeString(
                processes.data.resolve(".erlang.cookie"), UUID.randomUUID().toString());
        Files.setPosixFilePermissions(cookie, Set.of(PosixFilePermission.OWNER_READ));
        List<Process> servers = new ArrayList<>();
        for (int node = 0; node < NODES; node++) {
            Path home = Files.createDirectories(home(node));
            Files.writeString(home.resolve("rabbitmq.conf"), CONFIGURATION.formatted(AMQP_PORT + offset + node));
            Files.writeString(home.resolve("advanced.config"), "[{rabbit, " + settings + "}].\n");
            Files.writeString(home.resolve("plugins"), "[].\n");
            servers.add(processes.start("node" + node, command(node, script("rabbitmq-server"))));
        }
        for (int node = 0; node < NODES; node++) {
            Path log = processes.log("node" + node);
            Process server = servers.get(node);
            processes.await(
                    "RabbitMQ to start",
                    () -> !server.isAlive() || Files.readString(log).contains("Server startup complete"));
            if (!server.isAlive()) {
                throw new IOException("RabbitMQ has ended; see " + log);
            }
        }
        String answer = processes.run(command(0, script("rabbitmqctl"), "eval", DECLARE));
        Matcher queue = Pattern.compile("\\{3, *rabbit(\\d)@").matcher(answer);
        if (!queue.find()) {
            throw new IOException("the quorum queue does not have three replicas: " + answer);
        }
        return AMQP_PORT + offset + Integer.parseInt(queue.group(1));
    }

    private ProcessBuilder command(int node, Path program, String... arguments) {
        var builder = new ProcessBuilder(Stream.concat(Stream.of(program.toString()), Stream.of(arguments))
                .toList());
        Map<String, String> environment =
                builder.directory(processes.data.toFile()).environment();
        environment.keySet().removeIf(name -> name.startsWith("RABBITMQ_") || name.startsWith("ERL_"));
        environment.put("PATH", prefix.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
        environment.put("HOME", processes.data.toString());
        environment.put("LC_ALL", "C.UTF-8");
        environment.put("ERL_EPMD_ADDRESS", Processes.LOOPBACK);
        environment.put("ERL_EPMD_PORT", Integer.toString(EPMD_PORT + offset));
        environment.put("ERL_AFLAGS", "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}");
        environment.put("RABBITMQ_NODENAME", "rabbit" + node + "@localhost");
        environment.put("RABBITMQ_DIST_PORT", Integer.toString(PEER_PORT + offset + node));
        // By default each node would pin its first scheduler to the same processor.
        environment.put("RABBITMQ_SCHEDULER_BIND_TYPE", "u");
        Map.of(
                        "CONF_ENV_FILE", "rabbitmq-env.conf",
                        "CONFIG_FILE", "rabbitmq.conf",
                        "ADVANCED_CONFIG_FILE", "advanced.config",
                        "ENABLED_PLUGINS_FILE", "plugins",
                        "MNESIA_BASE", "data",
                        "LOG_BASE", "log")
                .forEach((name, file) -> environment.put(
                        "RABBITMQ_" + name, home(node).resolve(file).toString()));
        return builder;
    }

    private Path script(String name) {
        return prefix.resolve("lib/rabbitmq/sbin").resolve(name);
    }

    private Path home(int node) {
        return processes.data.resolve("node" + node);
    }

    @Override
    public void close() {
        processes.close();
    }
}
