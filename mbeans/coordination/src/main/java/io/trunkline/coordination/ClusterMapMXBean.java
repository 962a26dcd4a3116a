package io.trunkline.coordination;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;
import io.trunkline.mux.jmx.Secret;
import org.jspecify.annotations.Nullable;

/** A map, as {@code trunkline:type=Map,name=NAME} on each node that has opened it. */
@Description("A small map of the cluster. Size fails while this node is catching up or reaches no leader")
public interface ClusterMapMXBean {
    @Description("The number of entries, as far as this node has applied the changes")
    int getSize();

    @ReadOnly
    @Secret
    @Description("The value of a key, or null")
    @Nullable
    String get(@Description("The key") String key);
}
