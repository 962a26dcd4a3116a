package io.trunkline.mux.spi.ordered;

import org.jgroups.util.ByteArrayDataOutputStream;

/** One update for an {@link OrderedLog}. Records are stored end to end, so each must show where it ends. */
public interface LogRecord {
    /** In bytes. */
    int size();

    /** Runs before the log's method returns, under its lock. */
    void writeTo(ByteArrayDataOutputStream out);
}
