package io.trunkline.management.spi.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.management.spi.audit.AdminAccount;
import io.trunkline.management.spi.audit.AuditLog;
import io.trunkline.management.spi.audit.ManagementCaller;
import io.trunkline.mux.jmx.Description;
import io.trunkline.mux.jmx.ReadOnly;
import io.trunkline.mux.jmx.Secret;
import java.lang.management.ManagementFactory;
import java.security.SecureClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.JMException;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServer;
import javax.management.MBeanServerDelegate;
import javax.management.MBeanServerFactory;
import javax.management.MBeanServerNotification;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import javax.management.ReflectionException;
import javax.management.RuntimeMBeanException;
import javax.management.timer.Timer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jolokia.json.JSONObject;
import org.jolokia.json.parser.JSONParser;
import org.junit.jupiter.api.Test;

/** Rights and the audit log, on a server of the test's own. */
class ManagementAccessTest {
    private static final String TEXT = String.class.getName();

    /** An application's MBean. */
    @Description("A safe")
    public interface SafeMXBean {
        int getDial();

        void setDial(int position);

        @Secret
        void setCombination(String digits);

        @ReadOnly
        String look(String shelf);

        @ReadOnly
        @Secret
        String contents();

        /** Shares its name and its number of parameters with a reading. */
        String look(int times);

        void open(String owner, @Secret String word, String password, String[] options, byte[] content);
    }

    /** The management interface of {@link Loader}. */
    public interface LoaderMBean {
        void load();
    }

    /** Stands for MLet, which later JDKs lack. */
    public static final class Loader extends SecureClassLoader implements LoaderMBean {
        @Override
        public void load() {
            throw new AssertionError("was called");
        }
    }

    private static final class Safe implements SafeMXBean {
        private int dial;

        @Override
        public int getDial() {
            return dial;
        }

        @Override
        public void setDial(int position) {
            dial = position;
        }

        @Override
        public void setCombination(String digits) {}

        @Override
        public String look(String shelf) {
            return "gold on " + shelf;
        }

        @Override
        public String contents() {
            return "a will";
        }

        @Override
        public String look(int times) {
            dial += times;
            return "turned";
        }

        @Override
        public void open(String owner, String word, String password, String[] options, byte[] content) {
            throw new IllegalArgumentException(word + " and " + password + " are wrong, as is " + options[1]);
        }
    }

    private final MBeanServer server = MBeanServerFactory.newMBeanServer();
    private final List<String> lines = new ArrayList<>();
    private final AtomicLong nowMillis = new AtomicLong();
    private final AtomicLong nowNanos = new AtomicLong();
    private final Safe safe = new Safe();
    private final ObjectName name = new ObjectName("app:type=Safe");
    private final ManagementAccess gate = new ManagementAccess(
            server,
            new AdminAccount("a-word", Optional.of("m-word")),
            new AuditLog(lines::add, () -> {}, nowMillis::get, nowNanos::get));
    private final MBeanServer admin = as("admin");
    private final MBeanServer monitor = as("monitor");

    ManagementAccessTest() throws JMException {
        server.registerMBean(new DescribedMBean(safe, SafeMXBean.class), name);
    }

    private MBeanServer as(String user) {
        var visitor = new ManagementCaller(user, "10.0.0.7", "jmx");
        return gate.serverFor(() -> visitor);
    }

    private JSONObject lastEntry() throws Exception {
        return (JSONObject) new JSONParser().parse(lines.get(lines.size() - 1));
    }

    @Test
    void eachUserHasItsOwnPassword() {
        assertThat(gate.admits("admin", "a-word", "h", "jmx")).isTrue();
        assertThat(gate.admits("monitor", "m-word", "h", "jmx")).isTrue();
        assertThat(lines).isEmpty();

        assertThat(gate.admits("admin", "m-word", "h", "jmx")).isFalse();
        assertThat(gate.admits("a-word", "admin", "h", "jmx")).isFalse();
        assertThat(gate.admits(null, "", "h", "jmx")).isFalse();
        assertThat(lines).hasSize(3).allMatch(line -> line.contains("refused") && !line.contains("-word"));
        assertThat(new AdminAccount("a-word", Optional.empty()).admits("monitor", ""))
                .isFalse();
    }

    @Test
    void monitorReadsUnauditedAndLearnsItsRole() throws Exception {
        var session = new ObjectName(ManagementMXBean.NAME);

        assertThat(monitor.getAttribute(name, "Dial")).isEqualTo(0);
        assertThat(monitor.invoke(name, "look", new Object[] {"top"}, new String[] {TEXT}))
                .isEqualTo("gold on top");
        assertThat(monitor.getAttribute(session, "ReadOnly")).isEqualTo(true);
        assertThat(admin.getAttribute(session, "ReadOnly")).isEqualTo(false);
        assertThat(server.getAttribute(session, "User")).isEqualTo("");
        assertThat(lines).isEmpty();
    }

    @Test
    void onlyAdminCallsAReadingWhoseResultIsSecret() throws Exception {
        assertThat(admin.invoke(name, "contents", null, null)).isEqualTo("a will");
        assertThat(lines).isEmpty();

        assertThatThrownBy(() -> monitor.invoke(name, "contents", null, null))
                .isInstanceOf(SecurityException.class)
                .hasMessageContaining("log in as admin");
        assertThat(server.getMBeanInfo(name).getOperations())
                .filteredOn(it -> it.getName().equals("contents"))
                .singleElement()
                .matches(it -> it.getImpact() == MBeanOperationInfo.ACTION_INFO);
    }

    @Test
    void monitorHearsOfNoTemporaryStoreAndCanRemoveItsListener() throws Exception {
        var temporary = new ObjectName("trunkline:type=Queue,name=_topo/0/A/temp." + UUID.randomUUID());
        var lasting = new ObjectName("trunkline:type=Queue,name=lasting");
        List<ObjectName> heard = new ArrayList<>();
        NotificationListener listener = (news, handback) -> heard.add(((MBeanServerNotification) news).getMBeanName());
        monitor.addNotificationListener(MBeanServerDelegate.DELEGATE_NAME, listener, null, null);

        server.registerMBean(new DescribedMBean(new Safe(), SafeMXBean.class), temporary);
        server.registerMBean(new DescribedMBean(new Safe(), SafeMXBean.class), lasting);
        monitor.removeNotificationListener(MBeanServerDelegate.DELEGATE_NAME, listener);
        server.unregisterMBean(lasting);

        assertThat(heard).containsExactly(lasting);
        assertThat(monitor.queryNames(null, null)).contains(name).doesNotContain(temporary);
        assertThat(monitor.queryMBeans(temporary, null)).isEmpty();
        assertThat(admin.queryNames(null, null)).contains(temporary);
    }

    @Test
    void monitorChangesNothing() {
        List<ThrowingCallable> changes = List.of(
                () -> monitor.setAttribute(name, new Attribute("Dial", 1)),
                () -> monitor.setAttributes(name, new AttributeList(List.of(new Attribute("Dial", 1)))),
                () -> monitor.invoke(name, "look", new Object[] {1}, new String[] {"int"}),
                () -> monitor.addNotificationListener(name, name, null, null),
                () -> monitor.unregisterMBean(name));

        for (ThrowingCallable change : changes) {
            assertThatThrownBy(change).isInstanceOf(SecurityException.class).hasMessageContaining("may only read");
        }
        assertThat(safe.dial).isZero();
        assertThat(server.isRegistered(name)).isTrue();
        assertThat(lines).hasSameSizeAs(changes);
    }

    @Test
    void changeIsAuditedOnOneLine() throws Exception {
        admin.setAttribute(name, new Attribute("Dial", 5));

        assertThat(safe.dial).isEqualTo(5);
        assertThat(lines).containsExactly("""
                {"v":1,"time":"1970-01-01T00:00:00Z","user":"admin","host":"10.0.0.7","via":"jmx",\
                "target":"app:type=Safe","action":"set","arguments":{"Dial":"5"},"outcome":"done"}
                """);
    }

    @Test
    void secretsStayOutOfArgumentsAndFailures() throws Exception {
        String[] options = {"user=ann", "password=hush 3", "url=amqp://ann:hush4@broker"};
        Object[] values = {"ann\nbob", "hush1", "hush2", options, new byte[3]};
        String[] types = {TEXT, TEXT, TEXT, String[].class.getName(), byte[].class.getName()};

        admin.setAttribute(name, new Attribute("Combination", "hush5"));
        assertThatThrownBy(() -> admin.invoke(name, "misspelt", new Object[] {"hush6"}, new String[] {TEXT}))
                .isInstanceOf(ReflectionException.class);
        assertThatThrownBy(() -> admin.invoke(name, "open", values, types)).isInstanceOf(RuntimeMBeanException.class);

        assertThat(lines)
                .hasSize(3)
                .allMatch(line -> !line.contains("hush") && line.lines().count() == 1);
        assertThat(lastEntry()).containsEntry("outcome", "failed");
        assertThat((JSONObject) lastEntry().get("arguments"))
                .containsEntry("owner", "ann\nbob")
                .containsEntry("options", "[user=ann, password=***, url=amqp://ann:***@broker]")
                .containsEntry("content", "(3 bytes)");
    }

    @Test
    void refusalsCannotFloodTheLog() throws Exception {
        for (int i = 0; i < AuditLog.REFUSALS_PER_MINUTE + 7; i++) {
            gate.admits("admin", "guess", "h", "http");
        }
        assertThat(lines).hasSize(AuditLog.REFUSALS_PER_MINUTE);

        nowMillis.addAndGet(3_600_000);
        gate.admits("admin", "guess", "h", "http");
        assertThat(lines).as("after a step of the wall clock").hasSize(AuditLog.REFUSALS_PER_MINUTE);

        nowNanos.addAndGet(60_000_000_000L);
        gate.admits("admin", "guess", "h", "http");
        assertThat(lastEntry()).containsEntry("skippedRefusals", 8L);
    }

    @Test
    void nobodyCreatesMBeansOrUsesAClassLoader() throws Exception {
        ObjectName loader = server.registerMBean(new Loader(), new ObjectName("app:type=Harmless"))
                .getObjectName();
        var timer = new ObjectName("app:type=Timer");

        assertThatThrownBy(() -> admin.createMBean(Timer.class.getName(), timer))
                .isInstanceOf(SecurityException.class);
        assertThatThrownBy(() -> admin.invoke(loader, "load", null, null)).isInstanceOf(SecurityException.class);
        assertThat(server.isRegistered(timer)).isFalse();

        server.registerMBean(new Timer(), timer);
        admin.invoke(timer, "start", null, null);
        admin.invoke(timer, "stop", null, null);
    }

    @Test
    void jvmsMBeansAreClosedUnderAnyName() throws Exception {
        var alias = new ObjectName("app:type=Memory");
        server.registerMBean(ManagementFactory.getMemoryMXBean(), alias);

        assertThat(admin.getAttribute(alias, "Verbose")).isEqualTo(false);
        assertThatThrownBy(() -> admin.setAttribute(alias, new Attribute("Verbose", false)))
                .isInstanceOf(SecurityException.class);
    }
}
