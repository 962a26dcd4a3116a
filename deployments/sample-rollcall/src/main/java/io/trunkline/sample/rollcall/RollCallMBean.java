package io.trunkline.sample.rollcall;

/** What a JMX console sees of the roll call. */
public interface RollCallMBean {
    /** Calls every node that runs this service, and returns the sorted names of those that answer within 10 s. */
    String[] call() throws Exception;
}
