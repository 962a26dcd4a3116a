package io.trunkline.it.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Trunkline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Runs a test in another JVM, inside a new network namespace. That needs no privilege. */
final class Sandbox {
    private static final List<String> UNSHARE = List.of("unshare", "--map-root-user", "--net");

    private static final String REHEARSAL = Network.PATH + Network.ROUTER + """
            unshare --net nsenter --version
            ip link add one type veth peer name two
            ip rule add from 10.79.0.1 %s blackhole
            """.formatted(Network.LISTENING_PORTS);

    /** What runs inside. Its class needs a constructor without parameters. */
    interface Script {
        void play(Network network, List<String> arguments) throws Exception;
    }

    static final class TrialScript implements Script {
        @Override
        public void play(Network network, List<String> arguments) throws Exception {
            Trial.run(
                    Sandbox.class,
                    Long.parseLong(arguments.get(0)),
                    Fault.parse(arguments.get(1)),
                    Optional.of(network));
        }
    }

    private Sandbox() {}

    /** Skips the test, with the reason, if this machine cannot make the namespaces. */
    static void assumeAvailable() throws Exception {
        obstacle().ifPresent(reason -> Assumptions.abort("No network namespace can be made: " + reason));
    }

    /** Returns why this machine cannot make the namespaces, if it cannot. */
    static Optional<String> obstacle() throws Exception {
        try {
            Trunkline.Result result = Trunkline.run(inside("sh", "-ec", REHEARSAL));
            return result.exit() == 0
                    ? Optional.empty()
                    : Optional.of(result.err().strip());
        } catch (IOException e) {
            return Optional.of(e.getMessage());
        }
    }

    static void run(long seed, List<Fault> faults) throws Exception {
        run(TrialScript.class, seed, Fault.format(faults));
    }

    static void run(Class<? extends Script> script, Object... arguments) throws Exception {
        ProcessBuilder builder = inside(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-ea",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-Djava.net.preferIPv4Stack=true",
                "-Dtrunkline.checkout=" + Trunkline.CHECKOUT,
                Sandbox.class.getName(),
                script.getName());
        Stream.of(arguments).map(String::valueOf).forEach(builder.command()::add);
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        Process trial = builder.redirectErrorStream(true).start();
        var output = new StringBuffer();
        var relay = new Thread(() -> trial.inputReader(UTF_8).lines().forEach(line -> {
            System.out.println(line);
            output.append(line).append('\n');
        }));
        relay.start();
        try {
            int status = trial.waitFor();
            relay.join();
            assertThat(status)
                    .as("the exit status of a trial that printed%n%s", output)
                    .isZero();
        } finally {
            trial.descendants().forEach(ProcessHandle::destroyForcibly);
            trial.destroyForcibly();
        }
    }

    private static ProcessBuilder inside(String... command) {
        return new ProcessBuilder(
                Stream.concat(UNSHARE.stream(), Stream.of(command)).collect(Collectors.toCollection(ArrayList::new)));
    }

    public static void main(String[] arguments) {
        int status = 1;
        try (var network = new Network()) {
            Script script = Class.forName(arguments[0])
                    .asSubclass(Script.class)
                    .getDeclaredConstructor()
                    .newInstance();
            script.play(network, List.of(arguments).subList(1, arguments.length));
            status = 0;
        } catch (Exception | AssertionError e) {
            e.printStackTrace();
        }
        System.exit(status);
    }
}
