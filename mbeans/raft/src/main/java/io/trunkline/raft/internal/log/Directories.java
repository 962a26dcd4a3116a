package io.trunkline.raft.internal.log;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.ratis.util.FileUtils;

/** What the replica does with whole directories. */
public final class Directories {
    private Directories() {}

    public static void delete(Path directory) throws IOException {
        if (Files.exists(directory)) {
            FileUtils.deleteFully(directory);
        }
    }
}
