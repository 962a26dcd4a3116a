package io.trunkline.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.node.spi.home.Installation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** The built distribution, and commands run from it as a user would run them. */
public final class Trunkline {
    public static final Path CHECKOUT = Path.of(System.getProperty("trunkline.checkout", ".."))
            .toAbsolutePath()
            .normalize();
    public static final Installation INSTALLATION =
            new Installation(CHECKOUT.resolve("subsystem/dist/target/trunkline"));

    private static final long COMMAND_SECONDS = 120;
    private static final long WAIT_SECONDS = Long.getLong("wait.seconds", 60);

    public record Result(int exit, String out, String err) {
        /** Asserts the status, and that the user was told the given things in a few lines, with no stack trace. */
        public void assertRefused(int status, String... mentions) {
            assertThat(exit).as(toString()).isEqualTo(status);
            assertThat(err).contains(mentions);
            assertThat(out + err).doesNotContain("\tat ", "Exception", "Trunkline ready");
            assertThat((out + err).lines()).hasSizeLessThan(6);
        }

        public String assertSucceeded() {
            assertThat(exit).as(toString()).isZero();
            return out;
        }
    }

    private Trunkline() {}

    /** Runs {@code trunkline} with these arguments, to its end. */
    public static Result command(Object... arguments) throws Exception {
        return run(builder(arguments));
    }

    public static ProcessBuilder builder(Object... arguments) {
        List<String> command = new ArrayList<>(List.of(INSTALLATION.launcher().toString()));
        List.of(arguments).forEach(argument -> command.add(argument.toString()));
        var builder = new ProcessBuilder(command);
        builder.environment().put("JAVA_OPTS", "-XX:+UseSerialGC -XX:TieredStopAtLevel=1");
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return builder;
    }

    /** Runs any process to its end. */
    public static Result run(ProcessBuilder builder) throws Exception {
        Path out = Files.createTempFile("command", ".out");
        Path err = Files.createTempFile("command", ".err");
        Process process =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        try {
            assertThat(process.waitFor(COMMAND_SECONDS, TimeUnit.SECONDS))
                    .as("%s ends; it printed %s%s", builder.command(), Files.readString(out), Files.readString(err))
                    .isTrue();
            return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
            Files.delete(out);
            Files.delete(err);
        }
    }

    /** Waits long enough for a loaded machine, and through the moments at which an MBean is not registered. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .atMost(Duration.ofSeconds(WAIT_SECONDS))
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .ignoreExceptions();
    }
}
