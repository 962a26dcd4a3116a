package io.trunkline.it.guide;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class QueuesGuideIT {
    @Test
    void aFailingMessageBecomesADeadLetterAndIsSentAgain(@TempDir Path temp) throws Exception {
        try (var shell = new GuideShell("docs/guide/queues.md", temp)) {
            shell.sh("trunkline run --no-samples");
            shell.write("Worker.java", shell.block("java", "class Worker"));
            shell.write("Resend.java", shell.block("java", "class Resend"));
            shell.sh("export CLASSPATH=$TEST_CLASSPATH");

            shell.runRest();

            assertThat(shell.sh("trunkline peek orders/dead")).doesNotContain("poison");
        }
    }
}
