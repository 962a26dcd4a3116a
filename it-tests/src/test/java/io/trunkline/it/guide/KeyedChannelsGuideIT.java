package io.trunkline.it.guide;

import io.trunkline.it.harness.Trunkline;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class KeyedChannelsGuideIT {
    @Test
    void aKeyedChannelMergesForTheCommandsAndTheJavaClient(@TempDir Path temp) throws Exception {
        try (var shell = new GuideShell("docs/guide/keyed-channels.md", temp)) {
            shell.sh("TRUNKLINE='"
                    + Trunkline.INSTALLATION.launcher().getParent().getParent() + "'");
            shell.sh("trunkline run --no-samples");
            shell.write("Prices.java", shell.block("java", "class Prices"));

            shell.runRest();
        }
    }
}
