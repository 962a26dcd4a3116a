package io.trunkline.coordination;

/** What runs on one node of the cluster at a time. The calls alternate, and never overlap. */
public interface SingletonService {
    /**
     * Starts the work, and returns. If it throws, {@link #deactivate()} follows and another candidate gets its turn. If it is still
     * running when the service must stop, its thread is interrupted.
     */
    void activate(Lease lease) throws Exception;

    /**
     * Stops the work, and returns when it has stopped. No other node is activated before that, unless this node is cut off. It
     * then has half a second.
     */
    void deactivate() throws Exception;
}
