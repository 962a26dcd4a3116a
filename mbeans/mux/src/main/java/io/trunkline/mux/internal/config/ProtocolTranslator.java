package io.trunkline.mux.internal.config;

import static io.trunkline.mux.internal.config.Findings.quote;

import io.trunkline.mux.internal.config.TranslationTable.Action;
import io.trunkline.mux.internal.config.TranslationTable.Rule;
import io.trunkline.mux.internal.xml.Suggestions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jgroups.conf.XmlNode;
import org.jgroups.protocols.FORK;
import org.jgroups.stack.Protocol;

/** Resolves each protocol of a stack to a class of today's JGroups, replacing or dropping those that are gone. */
final class ProtocolTranslator {
    private final Catalogue catalogue;
    private final Findings findings;
    private final AttributeTranslator attributes;

    ProtocolTranslator(Catalogue catalogue, Findings findings) {
        this.catalogue = catalogue;
        this.findings = findings;
        this.attributes = new AttributeTranslator(catalogue, findings);
    }

    /** Translates the list in place, and tells whether it named a protocol that no longer exists. */
    boolean translate(List<ProtocolDraft> stack) {
        List<ProtocolDraft> written = List.copyOf(stack);
        boolean old = false;
        stack.clear();
        for (ProtocolDraft protocol : written) {
            String oldName = Catalogue.shortName(protocol.name);
            String transport = Catalogue.shortName(written.get(0).name);
            Optional<Rule> rule = ruleFor(oldName, protocol, transport);
            old |= rule.isPresent() && catalogue.protocol(oldName) == null;
            if (rule.isPresent() && rule.get().action() == Action.REFUSE) {
                findings.problem(
                        protocol.place, oldName + " is refused" + rule.get().because());
                stack.add(protocol);
            } else if (rule.isEmpty() || apply(rule.get(), protocol, written)) {
                stack.add(protocol);
                stack.addAll(resolve(protocol, oldName));
            }
        }
        return old;
    }

    private static Optional<Rule> ruleFor(String name, ProtocolDraft protocol, String transport) {
        return TranslationTable.RULES.protocols().stream()
                .filter(rule -> rule.covers(name))
                .filter(rule -> switch (rule.scope().get(0)) {
                    case "over" -> rule.scope().contains(transport);
                    case "with" -> protocol.settings.containsKey(rule.scope().get(1));
                    default -> true;
                })
                .findFirst()
                .filter(rule -> rule.action() != Action.KEEP);
    }

    /** Replaces or drops a protocol, and tells whether it stays in the stack. */
    private boolean apply(Rule rule, ProtocolDraft protocol, List<ProtocolDraft> stack) {
        String name = Catalogue.shortName(protocol.name);
        if (rule.action() == Action.DROP) {
            findings.translation(protocol.place, name + " dropped" + rule.because());
        } else if (stack.stream()
                .anyMatch(other -> Catalogue.shortName(other.name).equals(rule.target()))) {
            findings.translation(protocol.place, name + " dropped: the stack has its successor " + rule.target());
        } else {
            findings.translation(protocol.place, name + " replaced by " + rule.target() + rule.because());
            protocol.name = rule.target();
            return true;
        }
        refuseNestedProtocols(protocol);
        return false;
    }

    /** Returns the protocols that the translation of this one's attributes adds above it. */
    private List<ProtocolDraft> resolve(ProtocolDraft protocol, String oldName) {
        Class<?> type = catalogue.protocol(protocol.name);
        if (type == null) {
            findings.problem(protocol.place, "unknown protocol " + quote(protocol.name) + hint(oldName));
            return List.of();
        }
        protocol.type = type;
        try {
            catalogue.attributes(protocol);
        } catch (LinkageError e) {
            protocol.type = null;
            findings.problem(
                    protocol.place, protocol.name + " needs a class that is not on the class path: " + e.getMessage());
            return List.of();
        }
        if (protocol.is(FORK.class)) {
            protocol.nestedStacks().forEach(this::translate);
            removeEmptyForks(protocol);
        } else if (!readsChildElements(type)) {
            refuseNestedProtocols(protocol);
            protocol.children.forEach(child -> findings.translation(
                    child.place, "<" + child.name + "> dropped: " + protocol.name + " reads no child elements"));
            protocol.children.clear();
        }
        return attributes.translate(protocol, oldName);
    }

    /** JGroups fails on a fork stack that has no protocol left, and makes such a stack on demand anyway. */
    private static void removeEmptyForks(ProtocolDraft parent) {
        parent.children.removeIf(child -> child.name.startsWith("fork-stack")
                && child.nestedStacks().stream().allMatch(List::isEmpty));
        parent.children.forEach(ProtocolTranslator::removeEmptyForks);
    }

    private String hint(String name) {
        List<String> known = catalogue.protocolNames();
        if (name.chars().filter(c -> c == '.').count() > 1) {
            return "; no protocol class of that name is on the class path";
        }
        String simpleName = name.substring(name.indexOf('.') + 1);
        List<String> elsewhere = new ArrayList<>(known);
        elsewhere.removeIf(other -> !other.substring(other.indexOf('.') + 1).equalsIgnoreCase(simpleName));
        return elsewhere.isEmpty() ? Suggestions.didYouMean(name, known) : "; did you mean '" + elsewhere.get(0) + "'?";
    }

    /** A protocol nested by mistake, perhaps one that authenticates, must not vanish with its parent's children. */
    private void refuseNestedProtocols(ProtocolDraft parent) {
        for (ProtocolDraft child : parent.children) {
            String name = Catalogue.shortName(child.name);
            if (catalogue.protocol(name) != null || ruleFor(name, child, "").isPresent()) {
                findings.problem(child.place, name + " is nested in " + parent.name + "; move it out to <config>");
            }
            refuseNestedProtocols(child);
        }
    }

    private static boolean readsChildElements(Class<?> type) {
        try {
            return type.getMethod("parse", XmlNode.class).getDeclaringClass() != Protocol.class;
        } catch (NoSuchMethodException e) {
            throw new IllegalStateException("every protocol inherits parse()", e);
        }
    }
}
