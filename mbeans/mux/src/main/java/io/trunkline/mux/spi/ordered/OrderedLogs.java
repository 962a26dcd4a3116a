package io.trunkline.mux.spi.ordered;

/** Opens the replicated logs of ordered services. */
public interface OrderedLogs {
    /**
     * Makes this node a host of the service, without waiting for the leader. A host that {@code hasState} always begins with
     * {@link OrderedState#setState}; the first host of a new service supplies that state. Any other host begins at the log's end.
     *
     * @param origin the first value of {@link OrderedLog#setOrigin}
     */
    OrderedLog open(String stack, String id, boolean hasState, byte[] origin, OrderedState state);
}
