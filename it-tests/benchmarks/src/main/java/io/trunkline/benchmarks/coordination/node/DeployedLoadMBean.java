package io.trunkline.benchmarks.coordination.node;

/** The settings of {@link DeployedLoad}. */
public interface DeployedLoadMBean {
    /** This node's number, from 0. */
    void setNode(int node);

    /** The directory that the driver and all nodes share. */
    void setShared(String directory);
}
