package io.trunkline.kernel.spi.descriptor;

import io.trunkline.base.spi.xml.ExpansionException;
import io.trunkline.base.spi.xml.PropertyExpander;
import io.trunkline.base.spi.xml.Suggestions;
import io.trunkline.base.spi.xml.XmlElement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** Knows which elements and XML attributes a descriptor may hold, and reads their text. */
final class DescriptorSyntax {
    private record Form(Set<String> attributes, Set<String> children) {}

    static final String OTHER_ANNOTATIONS =
            "only the class's own annotations count, and @ClusterSingleton in an <mbean>";

    private static final Set<String> VALUES = Set.of("inject", "value-factory", "null", "value");
    private static final Form ROOT = new Form(Set.of("mode"), Set.of("mbean"));
    private static final Map<String, Form> FORMS = Map.ofEntries(
            Map.entry("server", ROOT),
            Map.entry("service", ROOT),
            Map.entry(
                    "mbean",
                    new Form(
                            Set.of("code", "name", "mode"),
                            Set.of("constructor", "attribute", "depends", "depends-list", "annotation"))),
            Map.entry("annotation", new Form(Set.of(), Set.of())),
            Map.entry("constructor", new Form(Set.of(), Set.of("arg"))),
            Map.entry("arg", new Form(Set.of("type", "value"), VALUES)),
            Map.entry(
                    "attribute",
                    new Form(Set.of("name", "replace", "trim", "attributeClass", "serialDataType"), VALUES)),
            Map.entry("property", new Form(Set.of("name", "replace", "trim"), VALUES)),
            Map.entry("depends", new Form(Set.of("optional-attribute-name", "proxy-type"), Set.of("mbean"))),
            Map.entry("depends-list", new Form(Set.of("optional-attribute-name"), Set.of("depends-list-element"))),
            Map.entry("depends-list-element", new Form(Set.of(), Set.of("mbean"))),
            Map.entry("inject", new Form(Set.of("bean", "property"), Set.of())),
            Map.entry("value-factory", new Form(Set.of("bean", "method", "parameter", "default"), Set.of("parameter"))),
            Map.entry("parameter", new Form(Set.of("class", "replace", "trim"), VALUES)));

    private static final String BY_INTERFACE = "the class's MBean interface says what is exposed";
    private static final String AFTER_CREATE = "the value is taken once that MBean has been created";
    private static final Map<String, String> IGNORED = Map.ofEntries(
            Map.entry("loader-repository", "every deployment has a class loader of its own"),
            Map.entry("classpath", "put the jars in a .sar, at its root or under lib/, or in lib/ of the node's home"),
            Map.entry("local-directory", "read such files as resources of the .sar"),
            Map.entry("xmbean", BY_INTERFACE),
            Map.entry("xmbean-dd", BY_INTERFACE),
            Map.entry("xmbean-code", BY_INTERFACE),
            Map.entry("interface", BY_INTERFACE),
            Map.entry("alias", "an MBean has one name"),
            Map.entry("annotation", OTHER_ANNOTATIONS),
            Map.entry("description", "it has no effect"),
            Map.entry("display-name", "it has no effect"),
            Map.entry("state", AFTER_CREATE),
            Map.entry("dependent-state", AFTER_CREATE));

    private final PropertyExpander expander = PropertyExpander.system();
    private final DescriptorFindings findings;

    DescriptorSyntax(DescriptorFindings findings) {
        this.findings = findings;
    }

    /** Whether an element inside an attribute says how to get a value, rather than being the value. */
    static boolean isValueForm(XmlElement element) {
        return VALUES.contains(element.name()) && !element.name().equals("value");
    }

    /** Reports what does not belong in an element, and returns the children that do. */
    List<XmlElement> children(XmlElement element) {
        checkAttributes(element);
        Set<String> allowed = formOf(element).children();
        List<XmlElement> known = new ArrayList<>();
        for (XmlElement child : element.children()) {
            if (allowed.contains(child.name())) {
                known.add(child);
            } else {
                reject(child.where(), child.name(), "<" + child.name() + ">", element, allowed);
            }
        }
        return known;
    }

    void checkAttributes(XmlElement element) {
        Set<String> allowed = formOf(element).attributes();
        for (String name : element.attributes().keySet()) {
            if (!allowed.contains(name)) {
                reject(where(element, name), name, "'" + name + "'", element, allowed);
            }
        }
    }

    /** An XML attribute's expanded and trimmed value; null if it is absent, blank or reported as a problem. */
    @Nullable
    String optional(XmlElement element, String attribute) {
        String expanded = expand(where(element, attribute), element.attributes().getOrDefault(attribute, ""));
        return expanded == null || Spacing.isBlank(expanded) ? null : Spacing.strip(expanded);
    }

    /** Like {@link #optional}, but null always means that a problem was reported. */
    @Nullable
    String required(XmlElement element, String attribute) {
        String expanded = expand(where(element, attribute), element.attributes().getOrDefault(attribute, ""));
        if (expanded != null && Spacing.isBlank(expanded)) {
            findings.problem(element.where(), "<%s> needs %s=\"...\"".formatted(element.name(), attribute));
            return null;
        }
        return expanded == null ? null : Spacing.strip(expanded);
    }

    @Nullable
    String expand(String where, String text) {
        try {
            return expander.expand(text);
        } catch (ExpansionException e) {
            findings.problem(where, String.valueOf(e.getMessage()));
            return null;
        }
    }

    /** Parses expanded text, passing on a null that stands for an earlier problem. */
    @Nullable
    ObjectName objectName(String where, @Nullable String text) {
        if (text == null) {
            return null;
        }
        try {
            return ObjectNameParser.parse(text);
        } catch (IllegalArgumentException e) {
            findings.problem(where, String.valueOf(e.getMessage()));
            return null;
        }
    }

    private void reject(String where, String name, String shown, XmlElement parent, Set<String> allowed) {
        String reason = IGNORED.get(name);
        if (reason != null) {
            findings.note(where, shown + " is ignored: " + reason);
        } else {
            findings.problem(
                    where,
                    shown + " does not belong in <" + parent.name() + ">" + Suggestions.didYouMean(name, allowed));
        }
    }

    private static Form formOf(XmlElement element) {
        return Objects.requireNonNull(FORMS.get(element.name()));
    }

    private static String where(XmlElement element, String attribute) {
        return element.source() + ":" + element.line(attribute);
    }
}
