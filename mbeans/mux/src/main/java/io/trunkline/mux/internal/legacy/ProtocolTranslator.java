package io.trunkline.mux.internal.legacy;

import static io.trunkline.mux.internal.config.draft.StackFindings.quote;

import io.trunkline.base.spi.xml.Suggestions;
import io.trunkline.mux.internal.config.draft.ProtocolCatalogue;
import io.trunkline.mux.internal.config.draft.ProtocolDraft;
import io.trunkline.mux.internal.config.draft.StackFindings;
import io.trunkline.mux.internal.config.draft.UnsetAttributes;
import io.trunkline.mux.internal.legacy.TranslationTable.Action;
import io.trunkline.mux.internal.legacy.TranslationTable.Rule;
import java.util.List;
import java.util.Optional;
import org.jgroups.conf.XmlNode;
import org.jgroups.protocols.FORK;
import org.jgroups.stack.Protocol;

/** Resolves each protocol of a stack to a class of today's JGroups, replacing or dropping those that are gone. */
public record ProtocolTranslator(ProtocolCatalogue catalogue, StackFindings findings) {
    /** Translates the list in place, and tells whether it named a protocol that no longer exists. */
    public boolean translate(List<ProtocolDraft> stack) {
        return translate(stack, false);
    }

    /** The protocol by which a stack, before its translation, asks for total order. */
    public Optional<ProtocolDraft> totalOrder(List<ProtocolDraft> stack) {
        return stack.stream()
                .filter(protocol -> ruleFor(ProtocolCatalogue.shortName(protocol.name), protocol, "", false)
                        .filter(rule -> rule.action() == Action.ORDER)
                        .isPresent())
                .findFirst();
    }

    private boolean translate(List<ProtocolDraft> stack, boolean inFork) {
        List<ProtocolDraft> written = List.copyOf(stack);
        boolean old = false;
        stack.clear();
        for (ProtocolDraft protocol : written) {
            String oldName = ProtocolCatalogue.shortName(protocol.name);
            String transport = ProtocolCatalogue.shortName(written.get(0).name);
            Optional<Rule> rule = ruleFor(oldName, protocol, transport, inFork);
            Action action = rule.map(Rule::action).orElse(Action.KEEP);
            old |= rule.isPresent() && action != Action.LIBRARY && catalogue.protocol(oldName) == null;
            if (action == Action.REFUSE || action == Action.LIBRARY) {
                findings.unavailable(protocol.place, oldName + whyUnavailable(rule.orElseThrow()));
                // The attributes of a protocol that cannot be had would only add noise.
                protocol.settings.clear();
                stack.add(protocol);
            } else if (rule.isEmpty() || apply(rule.get(), protocol, written)) {
                stack.add(protocol);
                stack.addAll(resolve(protocol, oldName));
            }
        }
        return old;
    }

    private static String whyUnavailable(Rule rule) {
        return rule.action() == Action.REFUSE
                ? " is refused" + rule.because()
                : " is not installed. This is a separate library%s. Get it, with what it depends on, from %s"
                        .formatted(ProtocolCatalogue.ADD_JAR, rule.reason());
    }

    private Optional<Rule> ruleFor(String name, ProtocolDraft protocol, String transport, boolean inFork) {
        return TranslationTable.RULES.protocols().stream()
                .filter(rule -> rule.covers(name))
                .filter(rule -> switch (rule.scope().get(0)) {
                    case "over" -> rule.scope().contains(transport);
                    case "with" -> protocol.settings.containsKey(rule.scope().get(1));
                    case "main" -> !inFork;
                    case "missing" -> catalogue.protocol(name) == null;
                    default -> true;
                })
                .findFirst()
                .filter(rule -> rule.action() != Action.KEEP);
    }

    /** Replaces, drops or warns of a protocol, and tells whether it stays in the stack. */
    private boolean apply(Rule rule, ProtocolDraft protocol, List<ProtocolDraft> stack) {
        String name = ProtocolCatalogue.shortName(protocol.name);
        if (rule.action() == Action.WARN) {
            findings.translation(protocol.place, name + " kept, but " + rule.reason());
            return true;
        } else if (rule.action() == Action.DROP || rule.action() == Action.ORDER) {
            findings.translation(protocol.place, name + " dropped" + rule.because());
        } else if (stack.stream()
                .anyMatch(other -> ProtocolCatalogue.shortName(other.name).equals(rule.target()))) {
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
            protocol.settings.clear();
            String unknown = "unknown protocol " + quote(protocol.name);
            Optional<String> spelling = spellingHint(oldName);
            if (spelling.isPresent()) {
                findings.problem(protocol.place, unknown + spelling.get());
            } else {
                findings.unavailable(
                        protocol.place,
                        unknown + "; no protocol class of that name is on the class path."
                                + " It may be in a separate library" + ProtocolCatalogue.ADD_JAR);
            }
            return List.of();
        }
        protocol.type = type;
        try {
            catalogue.attributes(protocol);
        } catch (LinkageError e) {
            protocol.type = null;
            findings.unavailable(
                    protocol.place,
                    protocol.name + " needs a class that is not on the class path: " + e.getMessage()
                            + ProtocolCatalogue.ADD_JAR);
            return List.of();
        }
        if (protocol.is(FORK.class)) {
            protocol.nestedStacks().forEach(fork -> translate(fork, true));
            removeEmptyForks(protocol);
        } else if (!readsChildElements(type)) {
            refuseNestedProtocols(protocol);
            protocol.children.forEach(child -> findings.translation(
                    child.place, "<" + child.name + "> dropped: " + protocol.name + " reads no child elements"));
            protocol.children.clear();
        }
        List<ProtocolDraft> added = new AttributeTranslator(catalogue, findings, protocol, oldName).translate();
        UnsetAttributes.drop(protocol, findings);
        return added;
    }

    /** JGroups fails on a fork stack that has no protocol left, and makes such a stack on demand anyway. */
    private static void removeEmptyForks(ProtocolDraft parent) {
        parent.children.removeIf(child -> child.name.startsWith("fork-stack")
                && child.nestedStacks().stream().allMatch(List::isEmpty));
        parent.children.forEach(ProtocolTranslator::removeEmptyForks);
    }

    /** Empty for a name outside JGroups' own packages. */
    private Optional<String> spellingHint(String name) {
        List<String> known = catalogue.protocolNames();
        if (name.chars().filter(c -> c == '.').count() > 1) {
            return Optional.empty();
        }
        String prefix = name.substring(0, name.indexOf('.') + 1);
        String simpleName = name.substring(prefix.length());
        return known.stream()
                .filter(other -> other.substring(other.indexOf('.') + 1).equalsIgnoreCase(simpleName))
                .findFirst()
                .map(other -> "; did you mean '" + other + "'?")
                .or(() -> known.stream().anyMatch(other -> other.startsWith(prefix))
                        ? Optional.of(Suggestions.didYouMean(name, known))
                        : Optional.empty());
    }

    /** A protocol nested by mistake, perhaps one that authenticates, must not vanish with its parent's children. */
    private void refuseNestedProtocols(ProtocolDraft parent) {
        for (ProtocolDraft child : parent.children) {
            String name = ProtocolCatalogue.shortName(child.name);
            if (catalogue.protocol(name) != null
                    || ruleFor(name, child, "", false).isPresent()) {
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
