package io.trunkline.mux.internal.config;

import static io.trunkline.mux.internal.config.draft.AttributeValues.number;
import static io.trunkline.mux.internal.config.draft.StackFindings.quote;

import io.trunkline.base.spi.xml.ExpansionException;
import io.trunkline.base.spi.xml.Suggestions;
import io.trunkline.mux.internal.config.draft.AttributeSetting;
import io.trunkline.mux.internal.config.draft.AttributeValues;
import io.trunkline.mux.internal.config.draft.ProtocolCatalogue;
import io.trunkline.mux.internal.config.draft.ProtocolCatalogue.AttributeKind;
import io.trunkline.mux.internal.config.draft.ProtocolDraft;
import io.trunkline.mux.internal.config.draft.StackFindings;
import io.trunkline.mux.internal.config.draft.UnsetAttributes;
import io.trunkline.mux.internal.config.draft.XmlTag;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jgroups.auth.AuthToken;
import org.jgroups.protocols.AUTH;
import org.jgroups.protocols.Bundler;
import org.jgroups.protocols.Discovery;
import org.jgroups.protocols.FD_ALL3;
import org.jgroups.protocols.FailureDetection;
import org.jgroups.protocols.Fragmentation;
import org.jgroups.protocols.MERGE3;
import org.jgroups.protocols.TP;
import org.jgroups.protocols.TUNNEL;
import org.jgroups.protocols.UDP;
import org.jgroups.protocols.UNICAST3;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.protocols.pbcast.NAKACK2;
import org.jgroups.stack.MessageProcessingPolicy;
import org.jgroups.util.ThreadPool;

/**
 * Checks one protocol's values. It also makes the checks that JGroups makes in {@code init()}, which cannot be called
 * here because some protocols open sockets or write files in it.
 */
record ProtocolChecker(ProtocolCatalogue catalogue, StackFindings findings) {
    private static final List<String> BUNDLERS =
            List.of("per-destination", "transfer-queue", "no-bundler", "pd", "pdb", "tq", "nb");
    private static final List<String> POLICIES = List.of("max", "submit", "direct", "all-direct", "unbatch");
    private static final Map<Class<?>, List<String>> POSITIVE = Map.of(
            TP.class, List.of("bundler.max_size", "bundler.capacity", "thread_pool.max_threads"),
            Discovery.class, List.of("num_discovery_runs"),
            MERGE3.class, List.of("min_interval", "max_interval"),
            FailureDetection.class, List.of("interval", "timeout"),
            NAKACK2.class, List.of("xmit_interval"),
            UNICAST3.class, List.of("xmit_interval"),
            GMS.class, List.of("view_ack_collection_timeout", "merge_timeout"),
            Fragmentation.class, List.of("frag_size"));

    /** Reports what is wrong, and returns the protocol as JGroups is to be given it. */
    XmlTag check(ProtocolDraft protocol) {
        Map<String, AttributeKind> kinds = protocol.type == null ? Map.of() : catalogue.attributes(protocol);
        Map<String, String> values = new LinkedHashMap<>();
        boolean allRead = true;
        for (Map.Entry<String, AttributeSetting> entry : protocol.settings.entrySet()) {
            String attribute = entry.getKey();
            AttributeSetting setting = entry.getValue();
            AttributeKind kind = kinds.get(attribute);
            String subject = protocol.name + "." + attribute;
            if (setting.isDropped()) {
                continue;
            }
            ExpansionException unresolved = setting.unresolved();
            if (unresolved != null && unresolved.isUnset()) {
                findings.unavailable(
                        setting.place(),
                        subject + ": " + unresolved.getMessage() + UnsetAttributes.whyKept(protocol, attribute));
                allRead = false;
            } else if (unresolved != null) {
                findings.problem(setting.place(), subject + ": " + unresolved.getMessage());
                allRead = false;
            } else if (kind == null) {
                values.put(attribute, setting.value());
            } else if (!setting.value().isBlank() || isFreeText(attribute, kind)) {
                try {
                    values.put(attribute, AttributeValues.normalise(attribute, kind, setting.value()));
                } catch (IllegalArgumentException e) {
                    String shown = quote(XmlTag.masked(attribute, setting.value()));
                    findings.problem(setting.place(), subject + " is " + shown + "; expected " + e.getMessage());
                    allRead = false;
                }
            }
        }
        if (allRead) {
            checkClasses(protocol, values);
            checkLimits(protocol, values);
        }
        return new XmlTag(
                ProtocolCatalogue.shortName(protocol.name),
                values,
                protocol.children.stream().map(this::check).toList());
    }

    /** An empty value leaves an attribute at its default, except where empty text has a meaning of its own. */
    private static boolean isFreeText(String attribute, AttributeKind kind) {
        return kind.type() == String.class && !attribute.matches("level|.*_(type|class|policy|hook|file|interface)");
    }

    private void checkClasses(ProtocolDraft protocol, Map<String, String> values) {
        if (protocol.is(TP.class)) {
            requireClass(protocol, "bundler_type", Bundler.class, BUNDLERS);
            requireClass(protocol, "message_processing_policy", MessageProcessingPolicy.class, POLICIES);
        }
        if (protocol.is(AUTH.class)) {
            requireValue(protocol, values, "auth_class");
            requireClass(protocol, "auth_class", AuthToken.class, List.of());
        }
        if (protocol.is(TUNNEL.class)) {
            requireValue(protocol, values, "gossip_router_hosts");
        }
    }

    private void requireValue(ProtocolDraft protocol, Map<String, String> values, String attribute) {
        if (values.getOrDefault(attribute, "").isEmpty()) {
            findings.problem(protocol.place, protocol.name + " needs " + attribute);
        }
    }

    private void requireClass(ProtocolDraft protocol, String attribute, Class<?> kind, List<String> shortNames) {
        String value = protocol.value(attribute);
        if (!value.isEmpty()
                && !shortNames.contains(value)
                && catalogue.load(value).filter(kind::isAssignableFrom).isEmpty()) {
            findings.problem(
                    protocol.placeOf(attribute),
                    "%s.%s is %s, which is no %s on the class path%s"
                            .formatted(
                                    protocol.name,
                                    attribute,
                                    quote(value),
                                    kind.getSimpleName(),
                                    value.contains(".")
                                            ? ProtocolCatalogue.ADD_JAR
                                            : Suggestions.didYouMean(value, shortNames)));
        }
    }

    private void checkLimits(ProtocolDraft protocol, Map<String, String> values) {
        POSITIVE.forEach((kind, attributes) -> attributes.stream()
                .filter(attribute -> protocol.is(kind) && number(values, attribute, 1) <= 0)
                .forEach(attribute -> findings.problem(
                        protocol.placeOf(attribute), protocol.name + "." + attribute + " must be above 0")));
        if (protocol.is(MERGE3.class)) {
            MERGE3 defaults = new MERGE3();
            long min = number(values, "min_interval", defaults.getMinInterval());
            long max = number(values, "max_interval", defaults.getMaxInterval());
            requireBelow(protocol, "min_interval", min, "max_interval", max);
        }
        if (protocol.is(FD_ALL3.class)) {
            FD_ALL3 defaults = new FD_ALL3();
            long interval = number(values, "interval", defaults.getInterval());
            requireBelow(protocol, "interval", interval, "timeout", number(values, "timeout", defaults.getTimeout()));
        }
        if (protocol.is(TP.class)) {
            long max = number(values, "thread_pool.max_threads", new ThreadPool().getMaxThreads());
            if (number(values, "thread_pool.min_threads", 0) > max) {
                findings.problem(
                        protocol.placeOf("thread_pool.min_threads"),
                        protocol.name + ".thread_pool.min_threads is above thread_pool.max_threads (" + max + ")");
            }
        }
        if (protocol.is(UDP.class)) {
            long size = number(values, "bundler.max_size", 0);
            requireBelow(protocol, "bundler.max_size", size, "the size of a datagram", 1 << 16);
        }
    }

    private void requireBelow(ProtocolDraft protocol, String lower, long low, String upper, long high) {
        if (low >= high) {
            findings.problem(
                    protocol.placeOf(protocol.settings.containsKey(lower) ? lower : upper),
                    "%s.%s (%d) must be below %s (%d)".formatted(protocol.name, lower, low, upper, high));
        }
    }
}
