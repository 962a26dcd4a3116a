package io.trunkline.it.wildfly.apps;

public interface TillMBean {
    boolean isOpen();

    /** Draws the next number under the lock. */
    long draw();

    /** The fencing token of the last draw. */
    long getToken();

    /** How often a till of the cluster was destroyed. */
    long getClosings();
}
