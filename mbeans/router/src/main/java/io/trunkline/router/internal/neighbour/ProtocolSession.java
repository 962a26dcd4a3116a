package io.trunkline.router.internal.neighbour;

import io.trunkline.router.internal.wire.RecordDecoder;
import io.trunkline.router.internal.wire.RecordType;

/** What one {@link RecordType.Protocol} keeps for one connection, from the neighbour's hello to the end. */
public interface ProtocolSession {
    /** Reads the fields of one record of its protocol. */
    void read(RecordType type, RecordDecoder in);

    /** The routes have been worked out anew, without the connection. */
    void lost(String reason);
}
