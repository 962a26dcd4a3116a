package io.trunkline.broker.spi.cluster;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** How a node knows from its start that it is clustered, so that first use never makes a local store by mistake. */
public final class ClusterFiles {
    /** The file that says who the node is, and which group it knows. */
    public static final String IDENTITY = "identity";

    private ClusterFiles() {}

    public static Path directory(Path data) {
        return data.resolve("cluster");
    }

    public static boolean expectsGroup(List<String> voters, Path data) {
        return !voters.isEmpty() || Files.exists(directory(data).resolve(IDENTITY));
    }
}
