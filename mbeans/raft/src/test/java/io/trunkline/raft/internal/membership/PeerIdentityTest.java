package io.trunkline.raft.internal.membership;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.VoterGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PeerIdentityTest {
    private final GroupPeer voter = new GroupPeer(GroupPeer.newId(), " <b>a,b=c:é ", "::1", 7860);
    private final PeerIdentity identity = new PeerIdentity(
            voter.id(), new VoterGroup(UUID.randomUUID().toString(), List.of(voter.id()), List.of(voter)), true);

    @TempDir
    Path data;

    @Test
    void theFileTakesItsNameOnlyOnceTheNodeKnowsAGroup() throws IOException {
        Path directory = data.resolve("cluster");
        PeerIdentity candidate = new PeerIdentity(voter.id(), null, false).write(directory);
        assertThat(PeerIdentity.read(directory)).isEqualTo(candidate);
        assertThat(directory.resolve("identity")).doesNotExist();

        identity.write(directory);
        assertThat(PeerIdentity.read(directory)).isEqualTo(identity);
        assertThat(directory.resolve("identity")).exists();
    }

    @Test
    void anEditorsVariationsReadTheSameAndDamageIsNamed() throws IOException {
        identity.write(data);
        Path file = data.resolve("identity");
        String text = Files.readString(file);
        Files.writeString(
                file, "\uFEFF" + text.replace("version=1", "version = 1 ").replace("\n", "\r\n"));
        assertThat(PeerIdentity.read(data)).isEqualTo(identity);

        Files.writeString(file, text.replace("version=1", "version=2"));
        assertThatThrownBy(() -> PeerIdentity.read(data)).hasMessageContaining("format version 2");
        Files.writeString(file, text.replace("storage=true", "storage=true # checked"));
        assertThatThrownBy(() -> PeerIdentity.read(data)).hasMessageContaining("its 'storage' is 'true # checked'");
        Files.writeString(file, text.replace("founders=", "x="));
        assertThatThrownBy(() -> PeerIdentity.read(data))
                .hasMessageContaining(file + " is damaged (it has no 'founders')");
    }
}
