package io.trunkline.it.guide;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class FirstApplicationIT {
    @Test
    void theSecondNodeGetsTheVoteThatWasCastBeforeItsDeployment(@TempDir Path temp) throws Exception {
        try (var shell = new GuideShell("docs/guide/first-application.md", temp)) {
            shell.write("VotesMBean.java", shell.block("java", "interface VotesMBean"));
            shell.write("Votes.java", shell.block("java", "class Votes"));
            shell.write("META-INF/jboss-service.xml", shell.block("xml", "<server>"));
            shell.runThrough("trunkline status");
            eventually().untilAsserted(() -> assertThat(shell.sh("trunkline status --home b"))
                    .containsPattern("votes +tcp +true +A, B"));
            shell.runRest();
        }
    }
}
