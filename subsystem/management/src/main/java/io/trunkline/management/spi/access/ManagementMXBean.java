package io.trunkline.management.spi.access;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;

/** The caller's own session, as {@code trunkline:type=Management}. */
@Description("Tells whoever asks how they are logged in")
public interface ManagementMXBean {
    String NAME = "trunkline:type=Management";

    @Description("The caller: admin or monitor; empty for code inside the node")
    String getUser();

    @Description("Whether the caller may only read")
    boolean isReadOnly();

    @Description("Has the audit log show this JMX connection as the command line's")
    @ReadOnly
    void introduceCommandLine();
}
