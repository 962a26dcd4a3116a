package io.trunkline.benchmarks.coordination.node;

/** The settings of {@link TimedSingleton}, which are those of the load. */
public interface TimedSingletonMBean extends DeployedLoadMBean {}
