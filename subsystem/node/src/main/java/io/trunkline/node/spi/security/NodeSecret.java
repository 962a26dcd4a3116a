package io.trunkline.node.spi.security;

import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.base.spi.secret.ForwardedAddresses;
import io.trunkline.mux.spi.StackSecret;
import io.trunkline.node.internal.log.Logging;
import io.trunkline.node.spi.NodeException;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.settings.NodeOptions;
import io.trunkline.transport.SecretEncryption;
import io.trunkline.transport.VirtualMulticast;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.util.Optional;
import org.jboss.logging.Logger;

/** Chooses the secret of a node without TLS, and has every port between nodes ask for it. */
public final class NodeSecret {
    private NodeSecret() {}

    /** Comes before any port is opened. Returns whether the node has a secret. */
    public static boolean enforce(Home home, NodeOptions settings) throws NodeException {
        ClusterSecret secret;
        try {
            ForwardedAddresses.listed();
            // A link that leads nowhere is a mistake, and no reason to run with another secret or none.
            secret = Files.exists(home.secretFile(), LinkOption.NOFOLLOW_LINKS)
                    ? ClusterSecret.read(home.secretFile())
                    : ClusterSecret.byDefaultAt(settings.bind());
        } catch (IOException | IllegalArgumentException e) {
            throw new NodeException(String.valueOf(e.getMessage()), e);
        }
        ClusterSecret.install(Optional.of(secret));
        StackSecret.require(secret.file().map(file -> new StackSecret(VirtualMulticast.class, SecretEncryption.class)));
        secret.file().ifPresent(file -> Logger.getLogger(Logging.CATEGORY)
                .infof("Other nodes must prove the secret in %s", file));
        return secret.file().isPresent();
    }
}
