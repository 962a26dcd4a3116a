package io.trunkline.it.apps;

public interface CallerMBean extends ServiceAppMBean {
    /** Calls the group with no timeout, and returns who answered. */
    String[] callAll() throws Exception;

    void setSilent(boolean silent);

    int getCallsReceived();
}
