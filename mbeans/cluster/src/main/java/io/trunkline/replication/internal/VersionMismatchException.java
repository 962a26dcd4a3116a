package io.trunkline.replication.internal;

import io.trunkline.broker.internal.cluster.wire.Frames;
import java.net.ProtocolException;

/** Another node speaks another version of the replication protocol. Whoever logs this names that node. */
final class VersionMismatchException extends ProtocolException {
    private static final long serialVersionUID = 1L;

    VersionMismatchException(int otherVersion) {
        super("it speaks version " + otherVersion + " of the replication protocol, and this node speaks version "
                + Frames.VERSION + "; stop all nodes, and start them again with the same release");
    }
}
