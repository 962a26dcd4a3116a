package io.trunkline.transport;

import io.trunkline.base.spi.secret.ClusterSecret;
import io.trunkline.transport.internal.MessageCipher;
import io.trunkline.transport.internal.QuietLog;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.Path;
import java.util.Objects;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.Event;
import org.jgroups.Message;
import org.jgroups.PhysicalAddress;
import org.jgroups.annotations.MBean;
import org.jgroups.annotations.Property;
import org.jgroups.stack.Protocol;
import org.jgroups.util.MessageBatch;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Admits only members that know a secret, over JGroups' own transports. Those have no handshake in which to prove it, so
 * each message is encrypted whole, with its headers. It belongs right above the transport, or above MPING or BPING.
 *
 * <p>Encryption uses AES-GCM, and costs a copy and at least 41 bytes for each message. A message that was made without
 * the secret, or that was received before, is dropped. The secret is that in {@code secret_file}, or else the node's,
 * or outside a node the account's.
 */
@MBean(description = "Encrypts each message under the members' shared secret")
public class SecretEncryption extends Protocol {
    @Property(
            name = "secret_file",
            writable = false,
            description = "A file with the secret. By default the node's, or outside a node the account's")
    private @Nullable String secretFile;

    private final QuietLog problems = new QuietLog(this);
    private volatile @Nullable ClusterSecret secret;
    private volatile @Nullable MessageCipher cipher;

    /** A protocol with default settings, for a stack built in code or from a file. */
    public SecretEncryption() {}

    @Override
    public void init() throws IOException {
        ClusterSecret chosen = secretFile != null ? ClusterSecret.read(Path.of(secretFile)) : ClusterSecret.current();
        if (chosen.equals(ClusterSecret.NONE)) {
            throw new IOException(
                    "SecretEncryption needs a secret, and this node has none; set secret_file, or give the home a conf/"
                            + ClusterSecret.FILE_NAME);
        }
        secret = chosen;
    }

    @Override
    public Object down(Event event) {
        if (event.getType() == Event.CONNECT) {
            cipher = new MessageCipher(Objects.requireNonNull(secret), event.getArg());
        }
        return down_prot.down(event);
    }

    @Override
    public @Nullable Object down(Message message) {
        MessageCipher current = cipher;
        if (current == null) {
            return null;
        }
        if (message.getSrc() == null) {
            message.setSrc(local_addr);
        }
        Message envelope;
        try {
            envelope = new BytesMessage(message.getDest(), current.encrypt(Util.messageToBuffer(message)));
        } catch (Exception e) {
            throw new IllegalStateException("a message cannot be encrypted: " + e, e);
        }
        return down_prot.down(envelope.setSrc(message.getSrc())
                .setFlag(message.getFlags(false), false)
                .setFlag(message.getFlags(true), true));
    }

    @Override
    public @Nullable Object up(Message envelope) {
        Message message = open(envelope, envelope.getSrc(), envelope.getDest() == null);
        return message == null ? null : up_prot.up(message);
    }

    @Override
    public void up(MessageBatch batch) {
        var opened = new MessageBatch(
                batch.dest(), batch.sender(), batch.clusterName(), batch.multicast(), batch.mode(), batch.size());
        for (Message envelope : batch) {
            Message message = open(envelope, batch.sender(), batch.multicast());
            if (message != null) {
                opened.add(message);
            }
        }
        if (!opened.isEmpty()) {
            up_prot.up(opened);
        }
    }

    /** Gives null for what is dropped. Protocols above trust a batch's addresses, so they must be the message's own. */
    private @Nullable Message open(Message envelope, Address sender, boolean multicast) {
        MessageCipher current = cipher;
        if (current == null) {
            return null;
        }
        try {
            byte[] bytes = envelope.hasArray() ? envelope.getArray() : null;
            byte[] plain = bytes == null
                    ? current.decrypt(new byte[0], 0, 0)
                    : current.decrypt(bytes, envelope.getOffset(), envelope.getLength());
            if (plain == null) {
                return null;
            }
            Message message = Util.messageFromBuffer(plain, 0, plain.length);
            Address destination = message.getDest();
            boolean ours = multicast
                    ? destination == null
                    : destination instanceof PhysicalAddress || Objects.equals(destination, local_addr);
            return ours && message.getSrc().equals(sender) ? message : null;
        } catch (Exception e) {
            String reason = e instanceof ProtocolException ? e.getMessage() : e.toString();
            problems.warn(String.valueOf(sender), () -> "dropped a message from " + sender + ": " + reason);
            return null;
        }
    }
}
