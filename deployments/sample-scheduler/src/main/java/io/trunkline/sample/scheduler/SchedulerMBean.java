package io.trunkline.sample.scheduler;

import io.trunkline.mux.jmx.Description;

/** What a JMX console sees of the scheduler. */
@Description("A job that runs once a second on one node of the cluster. It is a singleton, so it needs voters")
public interface SchedulerMBean {
    @Description("Whether this node holds the singleton's lease at this moment")
    boolean isActive();

    @Description("The last fencing token that this node was given; 0 if it has never been active")
    long getToken();

    @Description("How often the job has run on this node")
    long getRuns();
}
