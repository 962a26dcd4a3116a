package io.trunkline.mux.internal.config;

import static io.trunkline.mux.internal.config.draft.StackFindings.quote;

import io.trunkline.base.spi.xml.ExpansionException;
import io.trunkline.base.spi.xml.ForeignFiles;
import io.trunkline.base.spi.xml.PropertyExpander;
import io.trunkline.base.spi.xml.Suggestions;
import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.mux.internal.config.draft.AttributeSetting;
import io.trunkline.mux.internal.config.draft.ProtocolDraft;
import io.trunkline.mux.internal.config.draft.SourcePlace;
import io.trunkline.mux.internal.config.draft.StackFindings;
import io.trunkline.mux.spi.ConfigurationException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads the structure of a stack file: its stacks, their includes and their protocols as written.
 *
 * <p>Under a protocol, {@code <property name="n">value</property>} is the same as an attribute.
 */
final class StackParser {
    /** {@code complete} is false if a part could not be read, so that what is missing is not reported as well. */
    record StackDraft(
            AttributeSetting name,
            String description,
            SourcePlace place,
            List<ProtocolDraft> protocols,
            boolean complete) {}

    private static final int MAX_INCLUDES = 64;
    private static final int MAX_STACKS = 256;
    private static final int MAX_PROTOCOLS = 250;
    private static final Pattern OLD_SCHEMA = Pattern.compile("(?i)jgroups-[234]\\.\\d+\\.xsd");
    private static final List<String> STACK_ATTRIBUTES = List.of("name", "description");

    private final ClassLoader resources;
    private final PropertyExpander expander;
    private final StackFindings findings;
    private final FileFingerprints fingerprints;
    private int includes;

    /** Of the stack that is being read. Past the limit no more are made, since includes could supply millions. */
    private int drafts;

    StackParser(
            ClassLoader resources, PropertyExpander expander, StackFindings findings, FileFingerprints fingerprints) {
        this.fingerprints = fingerprints;
        this.resources = resources;
        this.expander = expander;
        this.findings = findings;
    }

    static boolean namesOldSchema(XmlElement root) {
        return OLD_SCHEMA.matcher(root.schemaLocation()).find();
    }

    List<StackDraft> parse(XmlElement root, StackFileLocation location) {
        Optional<String> foreign = ForeignFiles.describe(root);
        if (foreign.isPresent()) {
            throw new ConfigurationException(root.where() + ": " + foreign.get());
        }
        if (!StackFile.isStackFile(root)) {
            throw new ConfigurationException(root.where() + ": the root element is <" + root.name()
                    + ">, but a stack file begins with <protocol_stacks> or <config>"
                    + (root.children("mbean").isEmpty() ? "" : ". This is a service descriptor; deploy it instead"));
        }
        if (StackFile.isConfig(root)) {
            // In place of a node's own stacks.xml, a bare stack is the default one.
            String name = location.baseName().equals("stacks") ? "tcp" : location.baseName();
            return List.of(stack(AttributeSetting.literal(name, SourcePlace.of(root)), root, root, location));
        }
        if (root.children().isEmpty()) {
            findings.problem(SourcePlace.of(root), "the file has no <stack>");
        } else if (root.children().size() > MAX_STACKS) {
            throw new ConfigurationException(root.where() + ": more than " + MAX_STACKS + " stacks; split the file");
        }
        List<StackDraft> stacks = new ArrayList<>();
        Map<String, SourcePlace> seen = new HashMap<>();
        for (XmlElement element : root.children()) {
            findings.inStack(null);
            if (!element.name().equals("stack")) {
                findings.problem(SourcePlace.of(element), "unknown element <" + element.name() + ">; expected <stack>");
                continue;
            }
            AttributeSetting name = nameOf(element);
            SourcePlace first = seen.putIfAbsent(name.value().strip(), name.place());
            if (first != null && !name.value().isBlank()) {
                findings.problem(
                        name.place(),
                        "stack " + quote(name.value()) + " is already defined at line " + first.line()
                                + "; rename one");
            }
            findings.inStack(name.value().strip());
            checkAttributes(element);
            stacks.add(stack(name, element, configOf(element), location));
        }
        return stacks;
    }

    private void checkAttributes(XmlElement stack) {
        for (String attribute : stack.attributes().keySet()) {
            if (!STACK_ATTRIBUTES.contains(attribute)) {
                findings.problem(
                        SourcePlace.of(stack, attribute),
                        "<stack> has no attribute " + quote(attribute)
                                + Suggestions.didYouMean(attribute, STACK_ATTRIBUTES));
            }
        }
    }

    private AttributeSetting nameOf(XmlElement stack) {
        AttributeSetting name = setting(stack, "name");
        if (name.unresolved() != null) {
            findings.problem(
                    name.place(), "the stack's name: " + name.unresolved().getMessage());
        } else if (name.value().isBlank()) {
            findings.problem(name.place(), "<stack> needs a name, as in <stack name=\"tcp\">");
        }
        return name;
    }

    private XmlElement configOf(XmlElement stack) {
        XmlElement config = stack.children().stream()
                .filter(StackFile::isConfig)
                .findFirst()
                .orElse(null);
        if (config == null) {
            return stack;
        }
        for (XmlElement other : stack.children()) {
            if (!other.equals(config) && !other.name().equals("description")) {
                findings.problem(SourcePlace.of(other), "<" + other.name() + "> is outside the stack's one <config>");
            }
        }
        return config;
    }

    private StackDraft stack(AttributeSetting name, XmlElement stack, XmlElement config, StackFileLocation location) {
        List<ProtocolDraft> protocols = new ArrayList<>();
        drafts = 0;
        boolean complete = addProtocols(config, location, protocols);
        if (drafts > MAX_PROTOCOLS) {
            throw new ConfigurationException("%s: stack %s has more than %d protocols and child elements"
                    .formatted(stack.where(), quote(name.value()), MAX_PROTOCOLS));
        }
        return new StackDraft(
                name, stack.attributes().getOrDefault("description", ""), SourcePlace.of(stack), protocols, complete);
    }

    private boolean addProtocols(XmlElement config, StackFileLocation location, List<ProtocolDraft> protocols) {
        // A protocol that lost its '<' is plain text, and must not vanish unnoticed.
        boolean complete = config.text().isBlank();
        if (!complete) {
            String firstWord = config.text().strip().split("\\s", 2)[0];
            findings.problem(
                    SourcePlace.of(config), "<" + config.name() + "> holds stray text that begins " + quote(firstWord));
        }
        for (XmlElement element : config.children()) {
            if (element.name().equals("include")) {
                complete &= include(element, location, protocols);
            } else {
                addDraft(element, protocols);
            }
        }
        return complete;
    }

    private boolean include(XmlElement include, StackFileLocation from, List<ProtocolDraft> protocols) {
        AttributeSetting file = setting(include, "file");
        ExpansionException unresolved = file.unresolved();
        if (unresolved != null || file.value().isBlank()) {
            String problem = unresolved == null ? "it needs a file" : unresolved.getMessage();
            findings.problem(file.place(), "<include>: " + problem);
            return false;
        }
        if (++includes > MAX_INCLUDES) {
            findings.problem(file.place(), "more than " + MAX_INCLUDES + " includes; does a file include itself?");
            return false;
        }
        StackFileLocation location;
        XmlElement root;
        try {
            location = from.include(file.value().strip(), resources);
            root = location.read(fingerprints);
        } catch (ConfigurationException | XmlException e) {
            findings.problem(file.place(), "cannot include " + quote(file.value()) + ": " + e.getMessage());
            return false;
        }
        List<ProtocolDraft> included = new ArrayList<>();
        boolean complete = StackFile.isConfig(root) ? addProtocols(root, location, included) : addDraft(root, included);
        for (String override : include.attributes().keySet()) {
            if (!override.equals("file")) {
                included.forEach(protocol -> protocol.settings.put(override, setting(include, override)));
            }
        }
        protocols.addAll(included);
        return complete;
    }

    private boolean addDraft(XmlElement element, List<ProtocolDraft> to) {
        return ++drafts <= MAX_PROTOCOLS && to.add(draft(element));
    }

    private ProtocolDraft draft(XmlElement element) {
        ProtocolDraft draft = new ProtocolDraft(element.name(), SourcePlace.of(element));
        element.attributes().keySet().forEach(name -> draft.settings.put(name, setting(element, name)));
        for (XmlElement child : element.children()) {
            String property = child.attribute("name");
            if (property != null && Set.of("property", "param").contains(child.name())) {
                String written =
                        child.attributes().getOrDefault("value", child.text().strip());
                if (draft.settings.put(property, AttributeSetting.of(written, SourcePlace.of(child), expander))
                        != null) {
                    findings.problem(SourcePlace.of(child), element.name() + " sets " + quote(property) + " twice");
                }
            } else {
                addDraft(child, draft.children);
            }
        }
        return draft;
    }

    private AttributeSetting setting(XmlElement element, String attribute) {
        return AttributeSetting.of(
                element.attributes().getOrDefault(attribute, ""), SourcePlace.of(element, attribute), expander);
    }
}
