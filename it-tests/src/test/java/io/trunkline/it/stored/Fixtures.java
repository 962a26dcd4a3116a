package io.trunkline.it.stored;

import static io.trunkline.it.harness.Trunkline.eventually;

import io.trunkline.it.harness.TestNode;
import io.trunkline.it.harness.Trunkline;
import jakarta.jms.JMSConsumer;
import jakarta.jms.JMSContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.qpid.jms.JmsConnectionFactory;

/**
 * What the writer and the readers of the stored data directories share. A fixture is never changed. Before a release that
 * changes what is stored, add one with {@code mvn verify -Dtest=None -Dsurefire.failIfNoSpecifiedTests=false
 * -Dit.test=FixtureWriter}, and commit it.
 */
final class Fixtures {
    static final Path DIRECTORY = Trunkline.CHECKOUT.resolve("it-tests/src/test/resources/homes");
    static final String CONTENTS = "contents.txt";
    static final String USER = "ann";
    static final String PASSWORD = "only for this fixture";

    private static final String REPLICATION = "trunkline:type=Replication";

    private Fixtures() {}

    static Path data(TestNode node) {
        return node.home().directory().resolve("data");
    }

    static void awaitServing(TestNode node) {
        eventually().until(() -> node.get(REPLICATION, "State"), "SERVING"::equals);
    }

    /** As the client that owns the durable subscriptions. */
    static JMSContext logIn(TestNode node) {
        JMSContext context =
                new JmsConnectionFactory("amqp://127.0.0.1:" + node.port(5672)).createContext(USER, PASSWORD);
        context.setClientID("shop");
        return context;
    }

    static JMSConsumer subscribe(JMSContext context, String side) {
        return context.createDurableConsumer(context.createTopic(side + "/news"), side + "-reader", "n <> 2", false);
    }

    /** Copies the files whose relative paths are wanted. */
    static void copy(Path from, Path to, Predicate<Path> wanted) throws IOException {
        try (Stream<Path> tree = Files.walk(from)) {
            for (Path file : tree.filter(Files::isRegularFile)
                    .map(from::relativize)
                    .filter(wanted)
                    .toList()) {
                Files.createDirectories(to.resolve(file).getParent());
                Files.copy(from.resolve(file), to.resolve(file));
            }
        }
    }
}
