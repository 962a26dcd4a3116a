package io.trunkline.mux.internal.config;

import org.jgroups.protocols.SimpleTCP;

/** Stands for a transport from another library that does not build on JGroups' BasicTCP. */
public class BareTransport extends SimpleTCP {}
