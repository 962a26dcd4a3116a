package io.trunkline.mux.internal.config;

import org.jgroups.annotations.Property;
import org.jgroups.protocols.TCP;

/** Stands for a transport from another library. */
public class OwnTransport extends TCP {
    @Property
    String greeting;

    @Property(name = "patience_timeout")
    long patienceMillis;
}
