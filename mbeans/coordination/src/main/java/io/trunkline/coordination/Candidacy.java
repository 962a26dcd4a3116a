package io.trunkline.coordination;

/** One service's place among the candidates for a singleton. */
public interface Candidacy extends AutoCloseable {
    /** Deactivates the service if it is active, waits for that, and lets the next candidate take over at once. */
    @Override
    void close();
}
