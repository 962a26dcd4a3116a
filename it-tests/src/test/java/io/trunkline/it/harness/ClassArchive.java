package io.trunkline.it.harness;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import io.trunkline.cli.internal.local.LocalCluster;
import io.trunkline.cli.internal.local.LocalNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A class data sharing archive of a node's classes, which spares each of the suite's many starts from parsing and
 * verifying them. The JVM uses an archived class only if its bytes are those of the jar.
 *
 * <p>The first cluster after a build records it as {@code target/node-classes.jsa}. {@code -Dno.class.archive=true}
 * does without it.
 */
public final class ClassArchive {
    private static final Path FILE = Trunkline.CHECKOUT.resolve("it-tests/target/node-classes.jsa");

    /** The JVM would print the classes that it skips, and that it cannot use the archive under another account. */
    private static final String QUIET = " -Xlog:cds*=off";

    private ClassArchive() {}

    /** Returns the JVM options that use the archive, and makes it first if the distribution is newer. */
    public static synchronized String options() throws IOException {
        // The launcher splits JAVA_OPTS at spaces.
        if (Boolean.getBoolean("no.class.archive") || FILE.toString().contains(" ")) {
            return "";
        }
        Path bootJar = Trunkline.INSTALLATION.directory().resolve("jboss-modules.jar");
        if (FILE.toFile().lastModified() < bootJar.toFile().lastModified()) {
            try {
                record();
            } catch (Exception e) {
                throw new IOException("cannot make " + FILE + "; -Dno.class.archive=true does without", e);
            }
        }
        return "-XX:SharedArchiveFile=" + FILE + QUIET;
    }

    /** A lone voter that carries a message loads most of what any node does. */
    private static void record() throws Exception {
        Path draft = FILE.resolveSibling(FILE.getFileName() + ".new");
        try (var cluster = new LocalCluster(Trunkline.INSTALLATION, 1)) {
            LocalNode process = cluster.node(0);
            process.addJvmOptions("-XX:ArchiveClassesAtExit=" + draft + QUIET);
            TestNode node = new TestNode(process).start("--voters", "A", "--discovery-timeout", "20ms");
            Trunkline.eventually().until(() -> "SERVING".equals(node.get("trunkline:type=Replication", "State")));
            try (var amqp = new Amqp(node)) {
                amqp.publish("orders", "one");
                amqp.take("orders", 1);
            }
            node.terminate();
        }
        Files.move(draft, FILE, ATOMIC_MOVE);
    }
}
