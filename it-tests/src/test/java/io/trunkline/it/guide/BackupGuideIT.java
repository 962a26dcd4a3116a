package io.trunkline.it.guide;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class BackupGuideIT {
    @Test
    void aNodeStartedFromTheBackupHasTheMessage(@TempDir Path temp) throws Exception {
        try (var shell = new GuideShell("docs/guide/backup-and-upgrade.md", temp)) {
            shell.runThrough("trunkline backup");
            shell.sh("kill $!; wait $!");
            shell.runRest();
        }
    }
}
