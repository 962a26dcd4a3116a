package io.trunkline.kernel.spi.embed;

import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.kernel.spi.descriptor.DescriptorFindings;
import io.trunkline.kernel.spi.descriptor.ObjectNameParser;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.ObjectName;

/**
 * The descriptor forms that a node deploys and WildFly 39 does not. WildFly's parser reads every descriptor; only those
 * that make no use of Trunkline also meet the limits of its service deployer.
 */
public final class WildFlyForms {
    private record Form(Set<String> required, Set<String> optional, Set<String> children) {}

    private static final Set<String> NAMESPACES = Set.of("", "urn:jboss:service:7.0");
    private static final Pattern PROLOG = Pattern.compile("(?s)<!--.*?-->|(<!DOCTYPE)|(<[A-Za-z])");
    private static final Map<String, Form> FORMS = Map.of(
            "mbean",
                    new Form(
                            Set.of("code", "name"),
                            Set.of(),
                            Set.of("constructor", "attribute", "depends", "depends-list", "alias", "annotation")),
            "constructor", new Form(Set.of(), Set.of(), Set.of("arg")),
            "arg", new Form(Set.of("type", "value"), Set.of(), Set.of()),
            "attribute", new Form(Set.of("name"), Set.of("trim", "replace"), Set.of("inject", "value-factory")),
            "inject", new Form(Set.of("bean"), Set.of("property"), Set.of()),
            "value-factory", new Form(Set.of("bean", "method"), Set.of(), Set.of("parameter")),
            "parameter", new Form(Set.of("class"), Set.of(), Set.of()),
            "depends", new Form(Set.of(), Set.of("optional-attribute-name", "proxy-type"), Set.of("mbean")),
            "depends-list", new Form(Set.of(), Set.of("optional-attribute-name"), Set.of("depends-list-element")),
            "depends-list-element", new Form(Set.of(), Set.of(), Set.of("mbean")));
    private static final Set<String> PRIMITIVES =
            Set.of("boolean", "byte", "char", "short", "int", "long", "float", "double");
    private static final String UNLESS = ", since this archive makes no use of Trunkline; ";

    private final DescriptorFindings findings;
    private final boolean usesTrunkline;
    private final Map<ObjectName, String> spellings = new HashMap<>();
    private final List<Map.Entry<String, String>> references = new ArrayList<>();

    private WildFlyForms(DescriptorFindings findings, boolean usesTrunkline) {
        this.findings = findings;
        this.usesTrunkline = usesTrunkline;
    }

    /** Reports the forms as problems. A file that is no XML is left to the ordinary check, which reports that. */
    public static void check(Path file, String source, boolean usesTrunkline, DescriptorFindings findings) {
        byte[] bytes;
        XmlElement root;
        try {
            bytes = XmlReader.bytesOf(file);
            root = XmlReader.read(bytes, source);
        } catch (XmlException e) {
            return;
        }
        var forms = new WildFlyForms(findings, usesTrunkline);
        forms.prolog(XmlReader.text(bytes, source), source);
        if (!root.name().equals("server") || !NAMESPACES.contains(root.namespace())) {
            forms.refuse(root.where(), "this root; write <server xmlns=\"urn:jboss:service:7.0\">");
        }
        forms.children(root, Set.of("mbean"));
        forms.compareSpellings();
    }

    private void prolog(String text, String source) {
        Matcher markup = PROLOG.matcher(text);
        while (markup.find() && markup.group(2) == null) {
            if (markup.group(1) != null) {
                refuse(
                        source + ":" + text.substring(0, markup.end()).lines().count(),
                        "a DOCTYPE; remove it, and write out its entities");
            }
        }
    }

    private void children(XmlElement parent, Set<String> allowed) {
        for (XmlElement child : parent.children()) {
            if (allowed.contains(child.name())) {
                element(child);
            } else {
                String wayOut =
                        FORMS.containsKey(parent.name()) && !parent.name().equals("mbean")
                                ? "give the value as text"
                                : "remove it";
                refuse(child.where(), "<%s> in <%s>; %s".formatted(child.name(), parent.name(), wayOut));
            }
        }
    }

    private void element(XmlElement element) {
        Form form = FORMS.get(element.name());
        if (form == null) {
            return;
        }
        for (String name : element.attributes().keySet()) {
            if (!form.required().contains(name) && !form.optional().contains(name)) {
                refuse(
                        element.source() + ":" + element.line(name),
                        "'%s' on <%s>; remove it".formatted(name, element.name()));
            }
        }
        for (String name : new TreeSet<>(form.required())) {
            if (element.attribute(name) == null) {
                refuse(element.where(), "<%s> without %s=\"...\"; add it".formatted(element.name(), name));
            }
        }
        if (!usesTrunkline) {
            forServiceDeployer(element);
        }
        children(element, form.children());
    }

    private void forServiceDeployer(XmlElement element) {
        String name = element.attribute("name");
        String bean = element.attribute("bean");
        String type = element.attributes().getOrDefault(element.name().equals("arg") ? "type" : "class", "");
        if (element.name().equals("mbean") && name != null) {
            parse(name).ifPresent(parsed -> spellings.put(parsed, name));
        } else if (bean != null) {
            references.add(Map.entry(element.where(), bean));
        } else if (PRIMITIVES.contains(type)) {
            refuse(
                    element.where(),
                    "the primitive type " + type + UNLESS + "have the class take its wrapper, and name that");
        } else if (element.name().startsWith("depends")) {
            references.add(Map.entry(element.where(), element.text().strip()));
            if (element.attribute("proxy-type") != null && element.attribute("optional-attribute-name") != null) {
                refuse(element.where(), "proxy-type" + UNLESS + "use <inject> in an <attribute>");
            }
            element.children("mbean")
                    .forEach(nested -> refuse(
                            nested.where(), "a nested <mbean>" + UNLESS + "move it to the top, and name it here"));
        }
    }

    private void compareSpellings() {
        for (Map.Entry<String, String> reference : references) {
            parse(reference.getValue())
                    .map(spellings::get)
                    .filter(declared -> !declared.equals(reference.getValue()))
                    .ifPresent(declared -> refuse(
                            reference.getKey(), "another spelling of an MBean's name" + UNLESS + "write " + declared));
        }
    }

    private static Optional<ObjectName> parse(String name) {
        try {
            return Optional.of(ObjectNameParser.parse(name));
        } catch (IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    private void refuse(String where, String what) {
        findings.problem(where, "WildFly refuses " + what);
    }
}
