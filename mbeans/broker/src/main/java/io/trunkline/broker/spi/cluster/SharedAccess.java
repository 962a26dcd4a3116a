package io.trunkline.broker.spi.cluster;

import java.util.List;

/** The users and lists that a cluster shares, as a node changes them. Each method blocks until this node has the change. */
public interface SharedAccess {
    /** Returns false, having done nothing, if another change has come since that version. */
    boolean change(long version, List<AccessEntry> changes);

    /** Adds those whose names the cluster does not have yet. */
    void adopt(List<AccessEntry> offered);
}
