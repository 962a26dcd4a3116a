package io.trunkline.coordination;

import io.trunkline.mux.jmx.Description;

/** A counter, as {@code trunkline:type=Counter,name=NAME} on each node that has opened it. */
@Description("A counter of the cluster. Value fails while this node is catching up or reaches no leader")
public interface ClusterCounterMXBean {
    @Description("The value, as far as this node has applied the changes")
    long getValue();

    @Description("Sets the value if it is the expected one, and returns whether it did")
    boolean compareAndSet(@Description("The expected value") long expected, @Description("The new value") long value);
}
