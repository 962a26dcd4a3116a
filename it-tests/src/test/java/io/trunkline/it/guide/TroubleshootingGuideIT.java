package io.trunkline.it.guide;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class TroubleshootingGuideIT {
    @Test
    void theCommandsShowTheCauses(@TempDir Path temp) throws Exception {
        try (var shell = new GuideShell("docs/guide/troubleshooting.md", temp)) {
            shell.sh("""
                    trunkline run --no-samples --name A --voters A
                    trunkline publish orders tea
                    trunkline publish orders stale --ttl 1ms
                    """);

            assertThat(shell.runThrough("/health/ready")).contains("\"status\":\"UP\"");
            assertThat(shell.runThrough("peek orders/dead")).contains("stale");
            assertThat(shell.runThrough("voter list")).contains("SERVING");
            shell.runRest();
        }
    }
}
