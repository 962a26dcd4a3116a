package io.trunkline.it.guide;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the examples of the reference pages on security and on the node. FreshCloneIT builds the latter's project. */
@Tag("slow")
class NodeReferenceIT {
    @Test
    void theExamplesWork(@TempDir Path temp) throws Exception {
        try (var shell = new GuideShell("docs/reference/security.md", temp)) {
            shell.sh("mkdir -p trunkline-home/conf");
            shell.run("openssl rand");
            shell.write("ann.password", "secret\n");
            shell.sh("trunkline run\ntrunkline user add ann --password-file ann.password");
            shell.runRest();
            assertThat(shell.output()).contains("conf/cluster.secret");
            assertThat(shell.sh("trunkline queue list")).contains("prices/tea");

            String jolokia = GuideShell.blocks("docs/reference/node.md", "sh").stream()
                    .filter(block -> block.contains("/jolokia/"))
                    .findFirst()
                    .orElseThrow();
            assertThat(shell.sh(jolokia)).contains("\"status\":200");
        }
    }
}
