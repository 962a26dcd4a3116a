package io.trunkline.mux.internal.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.spi.ConfigurationException;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jgroups.stack.GossipRouter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;

/**
 * Checks the translation of old stack files against the stock configurations of five JGroups releases, from 2.6 to 4.2.
 * The profile {@code slow} copies them out of those jars. Each must load, unless it uses {@code ENCRYPT},
 * {@code MD5Token} or {@code SimpleToken}, and must form a group of two members. A file that needs its
 * author's key store or hosts is only instantiated.
 */
@EnabledIfSystemProperty(named = "old.jgroups.jars", matches = ".+", disabledReason = "run with -Pslow")
@Tag("slow")
class StockFilesTest {
    private static final Pattern STACK_FILE = Pattern.compile("<(config|protocol_stacks)[\\s>]");
    private static final Pattern REFUSAL = Pattern.compile("(encryption|authentication) is never dropped");

    @TempDir
    Path folder;

    private final List<Path> files = new ArrayList<>();

    @BeforeEach
    void unpack() throws IOException {
        for (Path jar : list(Path.of(System.getProperty("old.jgroups.jars")))) {
            Path release =
                    Files.createDirectory(folder.resolve(jar.getFileName().toString()));
            try (FileSystem entries = FileSystems.newFileSystem(jar)) {
                for (Path entry : list(entries.getPath("/"))) {
                    if (entry.toString().endsWith(".xml") && isStackFile(Files.readString(entry, ISO_8859_1))) {
                        files.add(Files.copy(
                                entry, release.resolve(entry.getFileName().toString())));
                    }
                }
            }
        }
        assertThat(files).isNotEmpty();
    }

    private static boolean isStackFile(String text) {
        boolean onlyForks = text.contains("</fork-stacks>") && !text.contains("<FORK");
        return STACK_FILE.matcher(text).find() && !onlyForks;
    }

    private static List<Path> list(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.sorted().toList();
        }
    }

    @Test
    void eachLoadsAndUpgradesUnlessItsSecurityIsGone() throws IOException {
        int refused = 0;
        for (Path file : files) {
            StackFile old;
            try {
                old = Fixtures.load(file, Map.of());
            } catch (ConfigurationException e) {
                assertThat(e.problems()).allMatch(REFUSAL.asPredicate());
                refused++;
                continue;
            }
            assertThat(old.problems()).allMatch(REFUSAL.asPredicate());
            StackFile modern = Fixtures.load(
                    Files.writeString(
                            Files.createTempDirectory(folder, "new").resolve(file.getFileName()), old.upgraded()),
                    Map.of());
            assertThat(modern.translations())
                    .as("%s", file)
                    .allMatch(line -> line.contains(" kept, but ") || line.contains("SEQUENCER dropped"));
            assertThat(modern.stacks()).as("%s", file).isEqualTo(old.stacks());
        }
        System.out.printf("%d stock files, of which %d are refused%n", files.size(), refused);
    }

    @Test
    @Timeout(600)
    void eachStackFormsAGroup() throws Exception {
        System.out.print(OwnNetwork.run(
                folder, Groups.class, files.stream().map(Path::toString).toArray(String[]::new)));
    }

    /** Starts two members of each distinct stack, and passes a message between them. */
    static final class Groups {
        private static final Logger JGROUPS = Logger.getLogger("org.jgroups");

        public static void main(String[] files) throws Exception {
            JGROUPS.setLevel(Level.OFF);
            for (int port : new int[] {12000, 12001}) {
                new GossipRouter("127.0.0.1", port).start();
            }
            Set<List<StackDefinition.Layer>> seen = new HashSet<>();
            int failed = 0;
            int unconnected = 0;
            for (String file : files) {
                for (StackDefinition stack : stacksOf(file)) {
                    if (!seen.add(stack.layers())) {
                        continue;
                    }
                    try {
                        if (needsCredentials(stack)) {
                            stack.newChannel(0).close();
                            unconnected++;
                        } else {
                            Fixtures.assertFormsAGroup(quickOnLoopback(stack), 0, new int[] {0, 1}, 1000);
                        }
                    } catch (Exception | AssertionError e) {
                        System.out.println(file + ": " + stack + ": " + e);
                        failed++;
                    }
                }
            }
            System.out.printf(
                    "%d distinct stacks: %d failed, %d only instantiated%n", seen.size(), failed, unconnected);
            System.exit(failed == 0 && seen.size() > unconnected ? 0 : 1);
        }

        private static List<StackDefinition> stacksOf(String file) {
            try {
                return List.copyOf(
                        Fixtures.load(Path.of(file), Map.of()).stacks().values());
            } catch (ConfigurationException refused) {
                return List.of();
            }
        }

        /** Such a file names its author's key store, realm or hosts. */
        private static boolean needsCredentials(StackDefinition stack) {
            return stack.protocolNames().stream().anyMatch(Set.of("AUTH", "SYM_ENCRYPT", "SSL_KEY_EXCHANGE")::contains);
        }

        /** Some files name their author's host, and all wait seconds for a first member. */
        private static StackDefinition quickOnLoopback(StackDefinition stack) {
            StackDefinition quick = stack.with(stack.protocolNames().indexOf("pbcast.GMS"), "join_timeout", "100");
            for (int layer = 0; layer < stack.layers().size(); layer++) {
                if (stack.layers().get(layer).tag().attributes().containsKey("bind_addr")) {
                    quick = quick.with(layer, "bind_addr", "127.0.0.1");
                }
            }
            return quick;
        }
    }
}
