package io.trunkline.it.apps;

public interface TextListMBean extends ServiceAppMBean {
    /** Whether it registers for order. */
    void setAsksForOrder(boolean asks);

    boolean isOrdered();

    /** Returns the text's position, counted from 1. */
    int append(String text) throws InterruptedException;

    /** Multicasts so many different texts, each padded to a kilobyte, and waits for none. */
    void send(int count) throws Exception;

    /** What this host has applied. */
    String[] getTexts();

    /** The same after a barrier. */
    String[] read() throws InterruptedException;

    /** Makes this host throw at that text. */
    void failAt(String text);

    /** Makes this host's receiver block, until {@link #resume}. */
    void stall();

    void resume();
}
