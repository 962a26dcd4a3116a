package io.trunkline.management.spi.access;

import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;

/** The caller's own session, as {@code trunkline:type=Management}. */
@Description("Tells the caller which user they are logged in as")
public interface ManagementMXBean {
    String NAME = "trunkline:type=Management";

    @Description("The caller's user, admin or monitor. It is empty for code inside the node")
    String getUser();

    @Description("Whether the caller may only read")
    boolean isReadOnly();

    @Description("Makes the audit log record this JMX connection's calls with via=cli")
    @ReadOnly
    void introduceCommandLine();
}
