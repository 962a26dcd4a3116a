package io.trunkline.coordination;

/**
 * Opens locks, counters and maps by name, and makes them at first use. A name has 1 to 255 characters, and no control characters.
 * All that an application has opened is closed when it is undeployed, which releases its locks. Any thread may call.
 */
public interface Coordination {
    /** A lock stores nothing and needs no closing, so an application may have one for each order or customer. */
    FencedLock lock(String name);

    /** A counter begins at 0, and is kept until {@code trunkline state forget}. */
    ClusterCounter counter(String name);

    /** A map is kept until {@code trunkline state forget}. */
    ClusterMap map(String name);

    /** Enters the service as a candidate for a singleton. For an MBean, {@link ClusterSingleton} does this. */
    Candidacy singleton(String name, SingletonService service);
}
