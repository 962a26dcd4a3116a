package io.trunkline.management.internal.guard;

import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.InstanceNotFoundException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * The MBeans of the JVM and of the node's libraries. All can be read. Of the rest, only what is listed here is allowed, so
 * whatever a later JVM adds is closed.
 */
final class JvmBeans {
    private static final Pattern DOMAINS = Pattern.compile(
            "JMImplementation|jolokia|jmx4perl|jboss\\.(modules|msc|threads)|(java|jdk|sun|com\\.sun)\\..*");
    /**
     * An application may register these under any name. A timer or a monitor only sends notifications, and a dynamic
     * proxy, such as a clustered store, has only its package from the JVM.
     */
    private static final Pattern CLASSES =
            Pattern.compile("(?!javax\\.management\\.(timer|monitor)\\.|jdk\\.proxy\\d+\\.)"
                    + "(java|javax|jdk|sun|com\\.sun|org\\.jolokia|org\\.jboss\\.(modules|msc|threads))\\..*");

    private static final Map<String, Set<String>> READING = Map.of(
            "java.lang:Threading",
            Set.of(
                    "dumpAllThreads",
                    "findDeadlockedThreads",
                    "findMonitorDeadlockedThreads",
                    "getThreadAllocatedBytes",
                    "getThreadCpuTime",
                    "getThreadInfo",
                    "getThreadUserTime"),
            "java.util.logging:Logging",
            Set.of("getLoggerLevel", "getParentLoggerName"),
            "com.sun.management:HotSpotDiagnostic",
            Set.of("getVMOption"),
            "jolokia:NotificationStore",
            Set.of("pull"));

    private static final Map<String, Set<String>> CHANGING = Map.of(
            "java.lang:Memory", Set.of("gc"),
            "java.lang:MemoryPool", Set.of("resetPeakUsage"),
            "java.lang:Threading", Set.of("resetPeakThreadCount"),
            "java.util.logging:Logging", Set.of("setLoggerLevel"));

    /** They return text, and stop the JVM while they make it. Options, which differ between JVMs, are not allowed. */
    private static final Set<String> DIAGNOSTIC_COMMANDS = Set.of("gcClassHistogram", "gcHeapInfo", "threadPrint");

    private static final Set<String> SETTINGS = Set.of(
            "CollectionUsageThreshold",
            "ThreadAllocatedMemoryEnabled",
            "ThreadContentionMonitoringEnabled",
            "ThreadCpuTimeEnabled",
            "UsageThreshold",
            "Verbose");

    private JvmBeans() {}

    static boolean includes(MBeanServer server, ObjectName name) throws InstanceNotFoundException {
        return DOMAINS.matcher(name.getDomain()).matches()
                || CLASSES.matcher(String.valueOf(server.getObjectInstance(name).getClassName()))
                        .matches()
                || server.isInstanceOf(name, ClassLoader.class.getName());
    }

    static boolean onlyReads(ObjectName name, String operation) {
        return READING.getOrDefault(kind(name), Set.of()).contains(operation);
    }

    static boolean mayRun(ObjectName name, String operation, Object[] arguments) {
        if (kind(name).equals("com.sun.management:DiagnosticCommand")) {
            return DIAGNOSTIC_COMMANDS.contains(operation)
                    && Stream.of(arguments)
                            .allMatch(it -> it == null || (it instanceof String[] options && options.length == 0));
        }
        return CHANGING.getOrDefault(kind(name), Set.of()).contains(operation);
    }

    static boolean maySet(ObjectName name, String attribute) {
        return name.getDomain().equals("java.lang") && SETTINGS.contains(attribute);
    }

    private static String kind(ObjectName name) {
        return name.getDomain() + ":" + name.getKeyProperty("type");
    }
}
