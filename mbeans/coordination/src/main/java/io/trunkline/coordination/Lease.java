package io.trunkline.coordination;

/** The right to act alone, for as long as the voters keep renewing it. */
public interface Lease {
    /**
     * The fencing token, which is higher than that of every earlier holder. A process can be paused at any moment, also just after
     * {@link #isHeld()}. So pass the token with each write, and have the database refuse one below the highest that it has seen.
     */
    long token();

    /** Asks only this node's clock. It turns false before another node can get the lease, and then stays false. */
    boolean isHeld();
}
