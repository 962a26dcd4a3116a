package io.trunkline.broker.internal.jmx;

import io.trunkline.base.spi.jmx.DescribedMBean;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.management.AttributeList;

/** An MXBean that answers all the attributes of one request from one snapshot, which is taken for that request. */
final class SnapshotMBean<T> extends DescribedMBean {
    private final Class<T> management;
    private final Function<List<String>, T> snapshotFor;

    /** {@code snapshotFor} gets the names of the attributes that will be read. */
    SnapshotMBean(T live, Class<T> management, Function<List<String>, T> snapshotFor) {
        super(live, management);
        this.management = management;
        this.snapshotFor = snapshotFor;
    }

    /** Reads now. A failure is kept for the attributes that need the value, so that the others can still be read. */
    static <V> Supplier<V> readOnce(Supplier<V> source) {
        try {
            V value = source.get();
            return () -> value;
        } catch (IllegalArgumentException | IllegalStateException e) {
            return () -> {
                throw e;
            };
        }
    }

    @Override
    public AttributeList getAttributes(String[] names) {
        return new DescribedMBean(snapshotFor.apply(Arrays.asList(names)), management).getAttributes(names);
    }

    @Override
    protected boolean sharesInfo() {
        return true;
    }
}
