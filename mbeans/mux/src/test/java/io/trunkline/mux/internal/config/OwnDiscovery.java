package io.trunkline.mux.internal.config;

import org.jgroups.protocols.TCPPING;

/** Stands for a discovery protocol from another library. */
public class OwnDiscovery extends TCPPING {}
