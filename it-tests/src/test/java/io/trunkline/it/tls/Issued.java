package io.trunkline.it.tls;

import io.trunkline.cli.internal.tls.Authority;
import io.trunkline.cli.internal.tls.Subject;
import io.trunkline.security.spi.tls.NodeTls;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** Certificates for tests. */
final class Issued {
    private Issued() {}

    /** Returns the node's directory. The authority is created by its first use. */
    static Path files(Path authorityDirectory, String node) throws Exception {
        try (var authority = new Authority(authorityDirectory)) {
            authority.create(Instant.now());
            authority.issue(new Subject(node, List.of()), Instant.now(), Duration.ofDays(100));
            return authority.directoryOf(node);
        }
    }

    static NodeTls by(Path authorityDirectory, String node) throws Exception {
        return NodeTls.load(files(authorityDirectory, node)).orElseThrow();
    }
}
