package io.trunkline.mux.spi;

import io.trunkline.mux.ServiceBacklogException;
import java.io.ObjectInputFilter;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jgroups.Global;
import org.jspecify.annotations.Nullable;

/** Decides which classes one application may deserialize: its own, and the JDK's ordinary values and exceptions. */
public final class ObjectFilter {
    private static final String MESSAGE_LIMITS = "maxdepth=20;maxrefs=100000;maxarray=16777216";

    /** A state holds what messages have brought, this much further down. */
    private static final int STATE_LEVELS = 2;

    /** All that JGroups may read by itself on a node, where the application is not known. */
    private static final String JGROUPS_CLASSES = "java.lang.*;java.util.*;java.time.*;java.math.*;!*";

    private static final Set<String> VALUE_PACKAGES = Set.of(
            "java.lang",
            "java.math",
            "java.time",
            "java.time.chrono",
            "java.time.temporal",
            "java.time.zone",
            "java.util",
            "java.util.concurrent",
            "java.util.concurrent.atomic",
            "java.util.concurrent.locks");

    /** URL is absent, since putting one in a map looks up its host. */
    private static final Set<String> VALUE_CLASSES = Set.of(
            "java.io.File",
            "java.net.Inet4Address",
            "java.net.Inet6Address",
            "java.net.InetAddress",
            "java.net.InetSocketAddress",
            "java.net.SocketAddress",
            "java.net.URI",
            "java.sql.Date",
            "java.sql.Time",
            "java.sql.Timestamp",
            "java.util.regex.Pattern",
            "javax.management.ObjectName",
            "sun.util.calendar.ZoneInfo");

    /** Exceptions of the JDK that run code on an object of the sender's choice, or hold a reference to resolve. */
    private static final Set<String> GADGET_EXCEPTIONS =
            Set.of("javax.management.BadAttributeValueExpException", "javax.naming.CannotProceedException");

    /** Libraries with well-known gadgets, which may share a class loader with the application. */
    private static final List<String> GADGET_PACKAGES = List.of(
            "bsh.",
            "clojure.",
            "com.mchange.",
            "com.rometools.",
            "com.sun.syndication.",
            "groovy.",
            "org.apache.commons.beanutils.",
            "org.apache.commons.collections.functors.",
            "org.apache.commons.collections4.functors.",
            "org.apache.commons.fileupload.",
            "org.apache.xalan.",
            "org.codehaus.groovy.runtime.",
            "org.hibernate.engine.",
            "org.hibernate.tuple.",
            "org.mozilla.javascript.",
            "org.python.",
            "org.springframework.aop.",
            "org.springframework.beans.factory.",
            "org.springframework.transaction.jta.");

    private final ClassLoader application;
    private final String pattern;
    private final ObjectInputFilter configured;

    private ObjectFilter(ClassLoader application, String pattern) {
        this.application = application;
        this.pattern = pattern;
        try {
            configured = ObjectInputFilter.Config.createFilter(pattern);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    Global.DESERIALIZATION_FILTER + " is not a serial filter pattern: " + e.getMessage(), e);
        }
    }

    public static ObjectFilter forMessages(ClassLoader application) {
        return new ObjectFilter(application, messagePattern());
    }

    /** A state has no bound on its size. */
    public static ObjectFilter forState(ClassLoader application) {
        return new ObjectFilter(
                application,
                Arrays.stream(messagePattern().split(";", -1))
                        .filter(part -> !part.matches("max(refs|array|bytes)=.*"))
                        .map(part -> part.matches("maxdepth=\\d{1,9}")
                                ? "maxdepth=" + (Integer.parseInt(part.substring(part.indexOf('=') + 1)) + STATE_LEVELS)
                                : part)
                        .collect(Collectors.joining(";")));
    }

    /** The value for JGroups' own property on a node: the user's pattern, closed off so that it admits nothing else. */
    public static String jgroupsPattern() {
        return messagePattern() + ";" + JGROUPS_CLASSES;
    }

    /** Of two limits of one kind, the later counts. */
    private static String messagePattern() {
        String chosen = System.getProperty(Global.DESERIALIZATION_FILTER, "").strip();
        if (chosen.startsWith(MESSAGE_LIMITS) && chosen.endsWith(";" + JGROUPS_CLASSES)) {
            return chosen.substring(0, chosen.length() - JGROUPS_CLASSES.length() - 1);
        }
        return chosen.isEmpty() ? MESSAGE_LIMITS : MESSAGE_LIMITS + ";" + chosen;
    }

    /** Returns why the stream must not go on, or null if it may. */
    public @Nullable String objection(ObjectInputFilter.FilterInfo info) {
        ObjectInputFilter ofJvm = ObjectInputFilter.Config.getSerialFilter();
        if (ofJvm != null && ofJvm.checkInput(info) == ObjectInputFilter.Status.REJECTED) {
            return "is refused by the JVM's serial filter; change jdk.serialFilter";
        }
        Class<?> type = info.serialClass();
        return switch (configured.checkInput(info)) {
            case ALLOWED -> null;
            case REJECTED ->
                "at depth " + info.depth() + ", after " + info.references() + " references, is refused by the filter '"
                        + pattern + "'; send something simpler, or change that with -D" + Global.DESERIALIZATION_FILTER;
            case UNDECIDED ->
                type == null || admits(type)
                        ? null
                        : "is not admitted: the filter admits only the application's own classes and the JDK's ordinary values"
                                + " and exceptions, except known gadgets; send another type, or admit it with -D"
                                + Global.DESERIALIZATION_FILTER;
        };
    }

    private boolean admits(Class<?> type) {
        if (type.isArray()) {
            return admits(type.getComponentType());
        }
        // A stream can only name these, as a call's parameter types do. It cannot hold an instance.
        if (type.isInterface() || !Serializable.class.isAssignableFrom(type)) {
            return true;
        }
        String name = type.getName();
        ClassLoader loader = type.getClassLoader();
        if (loader == null || loader.equals(ClassLoader.getPlatformClassLoader())) {
            return VALUE_PACKAGES.contains(type.getPackageName())
                    || VALUE_CLASSES.contains(name)
                    || type.isEnum()
                    || (Throwable.class.isAssignableFrom(type) && !GADGET_EXCEPTIONS.contains(name));
        }
        if (loader.equals(application)) {
            return GADGET_PACKAGES.stream().noneMatch(name::startsWith);
        }
        return type == ServiceBacklogException.class
                || (Throwable.class.isAssignableFrom(type) && name.startsWith("org.jgroups."));
    }
}
