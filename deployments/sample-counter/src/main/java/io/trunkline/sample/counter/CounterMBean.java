package io.trunkline.sample.counter;

/** What a JMX console sees of the counter. */
public interface CounterMBean {
    /** Returns the sum of all additions delivered to this node. */
    long getValue();

    /** Adds {@code n} on every node. {@code Value} changes when the message is delivered, on this node too. */
    void add(long n) throws Exception;

    /** Multicasts {@code count} increments of 1 in the background, unpaced if {@code perSecond} is 0. */
    void generate(int count, int perSecond);

    /** Cancels what {@link #generate} has still to send, and returns once nothing more will be sent. */
    void stopGenerating();

    /** Returns how many increments {@link #generate} has sent from this node. */
    long getGenerated();
}
