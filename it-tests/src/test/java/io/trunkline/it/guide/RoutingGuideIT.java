package io.trunkline.it.guide;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class RoutingGuideIT {
    @Test
    void messagesCrossNodesAndClusters(@TempDir Path temp) throws Exception {
        try (var shell = new GuideShell("docs/guide/routing.md", temp)) {
            assertThat(shell.runThrough("router node list")).containsPattern("(?m)^B +A +6 ");
            shell.runRest();
        }
    }
}
