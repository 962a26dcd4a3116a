package io.trunkline.router;

import io.trunkline.peering.spi.directory.DirectoryParts;
import io.trunkline.peering.spi.directory.RouterPart.Mesh;
import java.util.List;
import java.util.Set;

/** Tells a router who its cluster's members are, as the node directory does, for tests that run no multiplexer. */
public final class TestMesh {
    private TestMesh() {}

    public static void announce(Router router, String... others) {
        DirectoryParts.of(router.runtime())
                .router()
                .orElseThrow()
                .update(new Mesh(Set.of(others), true, Set.of(), List.of()));
    }
}
