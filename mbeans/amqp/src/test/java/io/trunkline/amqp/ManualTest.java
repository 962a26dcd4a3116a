package io.trunkline.amqp;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Runs the manual's examples, each of which publishes and consumes with a stock client. */
class ManualTest {
    private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();

    @RegisterExtension
    final Node node = new Node();

    @TempDir
    Path directory;

    @Test
    void qpidJms() throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        run("java", java, "-XX:TieredStopAtLevel=1", "-cp", System.getProperty("java.class.path"));
    }

    @Test
    @Tag("slow")
    void pythonProton() throws Exception {
        run("python", "/usr/bin/python3");
    }

    @Test
    @Tag("slow")
    void rhea() throws Exception {
        run("js", "node");
    }

    private void run(String language, String... command) throws Exception {
        node.startWithBroker(directory.resolve("data"));
        Matcher example = Pattern.compile("```" + language + "\\R(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(ROOT.resolve("docs/guide/clients.md")));
        assertThat(example.find()).isTrue();
        Path file = Files.writeString(
                directory.resolve("Hello." + language), example.group(1).replace("5672", String.valueOf(node.port())));
        Path out = directory.resolve("out");
        Path err = directory.resolve("err");
        var builder = new ProcessBuilder(
                Stream.concat(Stream.of(command), Stream.of(file.toString())).toList());
        builder.environment().put("NODE_PATH", ROOT.resolve(".ci/node_modules").toString());
        Process client =
                builder.redirectOutput(out.toFile()).redirectError(err.toFile()).start();
        node.closeLater(client::destroyForcibly);

        assertThat(client.waitFor())
                .as(".ci/run installs the clients; this one said: %s", Files.readString(err))
                .isZero();

        assertThat(Files.readString(out).strip()).isEqualTo("hello");
        assertThat(node.listener.getConnectionsFailed()).isZero();
        try (Peer peer = node.session()) {
            peer.attach(Peer.receiver(0, "orders"));
            assertThat(peer.send(peer.credit(0, 0, 1).setDrain(true)).linkFlow().getLinkCredit())
                    .as("the queue is empty")
                    .isZero();
        }
    }
}
