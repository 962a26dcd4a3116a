package io.trunkline.raft.internal.rpc;

import io.trunkline.raft.spi.Rpc;
import java.net.ProtocolException;

/** Another node speaks another version of the replication protocol. Whoever logs this names that node. */
public final class VersionMismatchException extends ProtocolException {
    private static final long serialVersionUID = 1L;

    public VersionMismatchException(int otherVersion) {
        super("it speaks version " + otherVersion + " of the replication protocol, and this node speaks version "
                + Rpc.VERSION + "; stop all nodes, and start them again with the same release");
    }
}
