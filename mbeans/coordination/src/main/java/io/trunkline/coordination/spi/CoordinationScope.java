package io.trunkline.coordination.spi;

import io.trunkline.coordination.Coordination;

/** What one application has opened. Callbacks get the context class loader that was current when the scope was made. */
public interface CoordinationScope extends Coordination, AutoCloseable {
    /** Deactivates its singletons, releases its locks, and ends its waits. Later calls throw. */
    @Override
    void close();
}
