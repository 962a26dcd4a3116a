package io.trunkline.replication.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.broker.internal.cluster.ClusterFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IdentityTest {
    private final Peer voter = new Peer(Peer.newId(), " <b>a,b=c:é ", "::1", 7860);
    private final Identity identity = new Identity(
            voter.id(), new Group(UUID.randomUUID().toString(), List.of(voter.id()), List.of(voter)), true);

    @TempDir
    Path data;

    @Test
    void aNodeCountsAsClusteredOnlyOnceItKnowsAGroup() throws IOException {
        Path directory = ClusterFiles.directory(data);
        Identity candidate = new Identity(voter.id(), null, false).write(directory);
        assertThat(Identity.read(directory)).isEqualTo(candidate);
        assertThat(ClusterFiles.expectsGroup(List.of(), data)).isFalse();

        identity.write(directory);
        assertThat(Identity.read(directory)).isEqualTo(identity);
        assertThat(ClusterFiles.expectsGroup(List.of(), data)).isTrue();
    }

    @Test
    void anEditorsVariationsReadTheSameAndDamageIsNamed() throws IOException {
        identity.write(data);
        Path file = data.resolve(ClusterFiles.IDENTITY);
        String text = Files.readString(file);
        Files.writeString(
                file, "\uFEFF" + text.replace("version=1", "version = 1 ").replace("\n", "\r\n"));
        assertThat(Identity.read(data)).isEqualTo(identity);

        Files.writeString(file, text.replace("version=1", "version=2"));
        assertThatThrownBy(() -> Identity.read(data)).hasMessageContaining("format version 2");
        Files.writeString(file, text.replace("storage=true", "storage=true # checked"));
        assertThatThrownBy(() -> Identity.read(data)).hasMessageContaining("its 'storage' is 'true # checked'");
        Files.writeString(file, text.replace("founders=", "x="));
        assertThatThrownBy(() -> Identity.read(data)).hasMessageContaining(file + " is damaged (it has no 'founders')");
    }
}
