package io.trunkline.management.internal;

import io.trunkline.base.spi.jmx.DescribedMBean;
import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The one way from JMX and HTTP to the MBean server. It checks passwords and rights, and keeps the audit log. */
public final class Gate {
    private final MBeanServer server;
    private final AdminAccount accounts;
    private final AuditLog audit;

    /** Also registers {@code trunkline:type=Management}. */
    public Gate(MBeanServer server, AdminAccount accounts, AuditLog audit) throws JMException {
        this.server = server;
        this.accounts = accounts;
        this.audit = audit;
        server.registerMBean(
                new DescribedMBean(new Session(), ManagementMXBean.class), new ObjectName(ManagementMXBean.NAME));
    }

    /** For the node's own readings. */
    MBeanServer unguarded() {
        return server;
    }

    boolean admits(@Nullable String user, String password, String host, String via) {
        if (user != null && accounts.admits(user, password)) {
            return true;
        }
        // An unknown name may well be a password in the wrong field.
        String known =
                user != null && (user.equals(AdminAccount.USER) || user.equals(AdminAccount.MONITOR)) ? user : "?";
        audit.refused(new Visitor(known, host, via), "", "login", Map.of(), "wrong name or password");
        return false;
    }

    /** The server as a visitor may use it. */
    MBeanServer serverFor(Supplier<Visitor> visitor) {
        return (MBeanServer) Proxy.newProxyInstance(
                Gate.class.getClassLoader(),
                new Class<?>[] {MBeanServer.class},
                new Guard(server, audit, visitor, new MonitorListeners()));
    }

    private static final class Session implements ManagementMXBean {
        @Override
        public String getUser() {
            return Visitor.calling().map(visitor -> visitor.user).orElse("");
        }

        @Override
        public boolean isReadOnly() {
            return Visitor.calling().filter(Visitor::isReadOnly).isPresent();
        }

        @Override
        public void introduceCommandLine() {
            Visitor.calling().ifPresent(visitor -> visitor.via = "cli");
        }
    }
}
