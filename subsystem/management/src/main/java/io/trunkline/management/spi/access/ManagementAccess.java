package io.trunkline.management.spi.access;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.management.internal.guard.GuardedMBeanServer;
import io.trunkline.management.internal.guard.MonitorListeners;
import io.trunkline.management.spi.audit.AdminAccount;
import io.trunkline.management.spi.audit.AuditLog;
import io.trunkline.management.spi.audit.ManagementCaller;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The one way from JMX and HTTP to the MBean server. It checks passwords and rights, and keeps the audit log. */
public final class ManagementAccess {
    private final MBeanServer server;
    private final AdminAccount accounts;
    private final AuditLog audit;

    /** Also registers {@code trunkline:type=Management}. */
    public ManagementAccess(MBeanServer server, AdminAccount accounts, AuditLog audit) throws JMException {
        this.server = server;
        this.accounts = accounts;
        this.audit = audit;
        server.registerMBean(
                new DescribedMBean(new Session(), ManagementMXBean.class), new ObjectName(ManagementMXBean.NAME));
    }

    /** For the node's own readings. */
    public MBeanServer unguarded() {
        return server;
    }

    public boolean admits(@Nullable String user, String password, String host, String via) {
        if (user != null && accounts.admits(user, password)) {
            return true;
        }
        // An unknown name may well be a password in the wrong field.
        String known =
                user != null && (user.equals(AdminAccount.USER) || user.equals(AdminAccount.MONITOR)) ? user : "?";
        audit.refused(new ManagementCaller(known, host, via), "", "login", Map.of(), "wrong name or password");
        return false;
    }

    /** The server as a visitor may use it. */
    public MBeanServer serverFor(Supplier<ManagementCaller> visitor) {
        return (MBeanServer) Proxy.newProxyInstance(
                ManagementAccess.class.getClassLoader(),
                new Class<?>[] {MBeanServer.class},
                new GuardedMBeanServer(server, audit, visitor, new MonitorListeners()));
    }

    private static final class Session implements ManagementMXBean {
        @Override
        public String getUser() {
            return ManagementCaller.calling().map(visitor -> visitor.user).orElse("");
        }

        @Override
        public boolean isReadOnly() {
            return ManagementCaller.callerIsReadOnly();
        }

        @Override
        public void introduceCommandLine() {
            ManagementCaller.calling().ifPresent(visitor -> visitor.via = "cli");
        }
    }
}
