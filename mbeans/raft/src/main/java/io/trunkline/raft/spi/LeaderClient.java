package io.trunkline.raft.spi;

import java.util.function.Consumer;
import org.apache.ratis.thirdparty.io.grpc.Channel;

/** A node's client of the leader, which the node connects to whichever voter leads. No method may wait for the disk. */
public interface LeaderClient {
    /** The node belongs to a group, or is about to. */
    void expectLeader();

    /** Connects to the open {@link LeaderTerm} of this node, and runs {@code closed} when that connection ends. */
    void connectLocally(Runnable closed);

    /** Connects to another node, and runs {@code closed} when that connection ends. A node that does not lead ends it. */
    void connect(Channel node, String group, Consumer<Throwable> failed, Runnable closed);

    /** Ends the connection, if there is one. */
    void disconnect();

    /** Whether a leader has accepted the connection. */
    boolean isServed();

    /** For how long no leader has served the client. */
    long cutOffMillis();
}
