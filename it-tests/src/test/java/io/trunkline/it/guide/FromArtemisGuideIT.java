package io.trunkline.it.guide;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.Artemis;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class FromArtemisGuideIT {
    /** Runs Artemis inside the shell's network namespace, until it is killed. */
    static final class OldBroker {
        public static void main(String[] args) throws Exception {
            var artemis = new Artemis(Path.of("artemis"), 61616);
            artemis.start();
            artemis.createQueue("legacy.orders");
            Files.createFile(Path.of("artemis-ready"));
            Thread.currentThread().join();
        }
    }

    @Test
    void aQueueMovesFromArtemisToTheNode(@TempDir Path temp) throws Exception {
        try (var shell = new GuideShell("docs/guide/from-artemis.md", temp)) {
            shell.write("password.txt", Artemis.PASSWORD + "\n");
            shell.sh("java -XX:TieredStopAtLevel=1 -cp \"$TEST_CLASSPATH\" '" + OldBroker.class.getName() + "' &");
            shell.sh("trunkline run --no-samples");
            eventually().until(() -> Files.exists(shell.directory().resolve("artemis-ready")));
            shell.runThrough("link-route create");
            eventually().until(() -> shell.sh("trunkline router connector list").contains(" connected "));

            shell.runThrough("subscribe legacy.orders");
            assertThat(shell.sh("trunkline queue list")).doesNotContain("legacy.orders");

            shell.runRest();
            assertThat(shell.sh("trunkline publish legacy.orders jam; trunkline peek legacy.orders"))
                    .contains("jam");
        }
    }
}
