package io.trunkline.kernel.spi.descriptor;

import io.trunkline.base.spi.xml.ForeignFiles;
import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.kernel.spi.descriptor.BeanSpec.Argument;
import io.trunkline.kernel.spi.descriptor.BeanSpec.Setting;
import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.spi.check.CheckedStackFile;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/**
 * Reads a service descriptor, in the dialects of JBoss AS 3 to 6 and of WildFly.
 *
 * <p>The root is {@code <server>} or {@code <service>}, with or without the namespace {@code urn:jboss:service:7.0}. An
 * {@code <inject>} or {@code <value-factory>} implies a dependency on its MBean. An {@code <arg>} needs a type only to
 * choose between overloads.
 */
public final class DescriptorReader {
    private static final int MAX_MBEANS = 500;

    /** The class names that the factory had in JGroups and JBoss AS, and the attributes that it has lost since. */
    private static final Pattern OLD_FACTORY = Pattern.compile("org\\.(jgroups|jboss)\\.[\\w.]*JChannelFactory");

    private static final Set<String> OLD_FACTORY_ATTRIBUTES = Set.of(
            "addmissingsingletonname",
            "assignlogicaladdresses",
            "classloaderleakprevention",
            "managenewthreadclassloader",
            "managereleasedthreadclassloader",
            "namingserviceport",
            "nodeaddress");

    private final DescriptorFindings findings;
    private final DescriptorSyntax syntax;
    private final Map<ObjectName, BeanSpec> beans = new LinkedHashMap<>();

    private DescriptorReader(DescriptorFindings findings) {
        this.findings = findings;
        this.syntax = new DescriptorSyntax(findings);
    }

    public static boolean isRoot(XmlElement element) {
        return element.name().equals("server") || element.name().equals("service");
    }

    /** Returns the MBeans that could be read, and reports the rest. {@code source} names the file in messages. */
    public static List<BeanSpec> read(Path file, String source, DescriptorFindings findings) {
        return read(() -> XmlReader.read(XmlReader.bytesOf(file), source), source, findings);
    }

    /** The same for a stream, which stays open. */
    public static List<BeanSpec> read(InputStream in, String source, DescriptorFindings findings) {
        return read(() -> XmlReader.read(in, source), source, findings);
    }

    private static List<BeanSpec> read(Supplier<XmlElement> root, String source, DescriptorFindings findings) {
        try {
            return new DescriptorReader(findings).read(root.get());
        } catch (XmlException e) {
            findings.problem(e.line() > 0 ? source + ":" + e.line() : source, e.problem());
            return List.of();
        }
    }

    private List<BeanSpec> read(XmlElement root) {
        Optional<String> foreign = ForeignFiles.describe(root);
        if (foreign.isPresent()) {
            findings.problem(root.where(), foreign.get());
            return List.of();
        }
        if (!isRoot(root)) {
            findings.problem(
                    root.where(),
                    "a descriptor's root is <server> or <service>, not <" + root.name() + ">"
                            + (CheckedStackFile.isStackFile(root)
                                    ? ". This is a stack file; name it in a factory's MultiplexerConfig"
                                    : ""));
            return List.of();
        }
        checkMode(root);
        syntax.children(root).forEach(this::mbean);
        if (beans.size() > MAX_MBEANS) {
            findings.problem(root.where(), "more than " + MAX_MBEANS + " MBeans; split the file");
            return List.of();
        }
        return List.copyOf(beans.values());
    }

    private @Nullable ObjectName mbean(XmlElement element) {
        if (beans.size() > MAX_MBEANS) {
            return null;
        }
        ObjectName name = syntax.objectName(element.where(), syntax.required(element, "name"));
        String code = syntax.required(element, "code");
        checkMode(element);
        List<Argument> arguments = new ArrayList<>();
        List<Setting> settings = new ArrayList<>();
        Set<ObjectName> dependencies = new LinkedHashSet<>();
        for (XmlElement child : syntax.children(element)) {
            switch (child.name()) {
                case "constructor" -> arguments.addAll(arguments(child, "type"));
                case "attribute" -> attribute(child, settings);
                case "annotation" -> {}
                default -> depends(child, settings, dependencies);
            }
        }
        String singleton = new SingletonMarks(syntax, findings).read(element, dependencies);
        if (name == null || code == null) {
            return null;
        }
        if (OLD_FACTORY.matcher(code).matches()) {
            findings.note(element.where(), code + " is read as " + JChannelFactory.class.getName());
            code = JChannelFactory.class.getName();
            dropOldFactorySettings(settings);
        }
        arguments.forEach(argument -> dependencies.addAll(argument.value().dependencies()));
        settings.forEach(setting -> dependencies.addAll(setting.value().dependencies()));
        BeanSpec earlier = beans.putIfAbsent(
                name, new BeanSpec(element.where(), name, code, arguments, settings, dependencies, singleton));
        if (earlier != null) {
            findings.problem(element.where(), name + " is already declared at " + earlier.where() + "; rename one");
        }
        return name;
    }

    /** Starting an MBean that its author has turned off could do harm. */
    private void checkMode(XmlElement element) {
        String mode = syntax.optional(element, "mode");
        if (mode != null && !mode.matches("(?i)active|automatic")) {
            findings.problem(
                    element.where(),
                    "mode=\"%s\" is not supported: a node starts every MBean as soon as its dependencies are there; remove the mode, or the MBean"
                            .formatted(mode));
        }
    }

    private void dropOldFactorySettings(List<Setting> settings) {
        for (Setting setting : List.copyOf(settings)) {
            if (OLD_FACTORY_ATTRIBUTES.contains(setting.name().toLowerCase(Locale.ROOT))) {
                findings.note(
                        setting.where(), "attribute " + setting.name() + " is ignored: the factory no longer has it");
                settings.remove(setting);
            }
        }
    }

    private void attribute(XmlElement element, List<Setting> settings) {
        syntax.checkAttributes(element);
        String name = syntax.required(element, "name");
        String type = syntax.optional(element, "attributeClass");
        String format = Objects.requireNonNullElse(syntax.optional(element, "serialDataType"), "text");
        DescriptorValue value = null;
        if (format.equals("text")) {
            value = value(element, element);
        } else if (format.equals("javaBean")) {
            value = javaBean(element);
        } else {
            findings.problem(
                    element.where(),
                    "serialDataType=\"%s\" is not supported; write text or javaBean, or have the setter take an org.w3c.dom.Element"
                            .formatted(format));
        }
        if (name != null && value != null) {
            settings.add(
                    new Setting(element.where(), name, type == null ? value : new DescriptorValue.Typed(type, value)));
        }
    }

    private DescriptorValue javaBean(XmlElement attribute) {
        List<Setting> properties = new ArrayList<>();
        for (XmlElement child : attribute.children()) {
            if (child.name().equals("property")) {
                attribute(child, properties);
            } else {
                findings.problem(
                        child.where(), "<" + child.name() + "> does not belong in a javaBean; write <property>");
            }
        }
        if (!Spacing.isBlank(attribute.text())) {
            findings.problem(attribute.where(), "a javaBean holds no text; write <property name=\"...\"> elements");
        }
        return new DescriptorValue.JavaBean(properties);
    }

    private void depends(XmlElement element, List<Setting> settings, Set<ObjectName> dependencies) {
        boolean isList = element.name().equals("depends-list");
        List<ObjectName> targets = new ArrayList<>();
        for (XmlElement item : isList ? syntax.children(element) : List.of(element)) {
            Optional.ofNullable(target(item)).ifPresent(targets::add);
        }
        dependencies.addAll(targets);
        String attribute = syntax.optional(element, "optional-attribute-name");
        if (attribute != null && isList) {
            settings.add(new Setting(element.where(), attribute, new DescriptorValue.Names(targets)));
        } else if (attribute != null && !targets.isEmpty()) {
            String proxyType = syntax.optional(element, "proxy-type");
            DescriptorValue reference =
                    new DescriptorValue.Reference(targets.get(0), "attribute".equals(proxyType) ? null : proxyType);
            settings.add(new Setting(element.where(), attribute, reference));
        }
    }

    /** The MBean that an element names in its text, or declares inside itself. */
    private @Nullable ObjectName target(XmlElement element) {
        List<XmlElement> nested = syntax.children(element);
        if (nested.size() + (Spacing.isBlank(element.text()) ? 0 : 1) != 1) {
            findings.problem(element.where(), "<" + element.name() + "> must hold one MBean name or one <mbean>");
            return null;
        }
        return nested.isEmpty()
                ? syntax.objectName(element.where(), syntax.expand(element.where(), element.text()))
                : mbean(nested.get(0));
    }

    private List<Argument> arguments(XmlElement parent, String typeAttribute) {
        List<Argument> arguments = new ArrayList<>();
        for (XmlElement element : syntax.children(parent)) {
            List<XmlElement> nested = syntax.children(element);
            DescriptorValue value;
            if (element.attribute("value") != null) {
                value = inlineText(element, "value");
            } else {
                value = value(
                        nested.size() == 1 && !DescriptorSyntax.isValueForm(nested.get(0)) ? nested.get(0) : element,
                        element);
            }
            // A stand-in keeps the count right, so that one mistake is reported once.
            arguments.add(new Argument(
                    syntax.optional(element, typeAttribute), value == null ? new DescriptorValue.Null() : value));
        }
        return arguments;
    }

    /** An XML attribute as a value, untrimmed; null if it is absent or reported as a problem. */
    private DescriptorValue.@Nullable Text inlineText(XmlElement element, String attribute) {
        String written = element.attribute(attribute);
        String text = written == null ? null : syntax.expand(element.where(), written);
        return text == null ? null : new DescriptorValue.Text(text);
    }

    /** The flags of a {@code <value>} may stand on it, or on its {@code owner}. */
    private @Nullable DescriptorValue value(XmlElement holder, XmlElement owner) {
        boolean replace = isOn(holder, "replace") && isOn(owner, "replace");
        if (holder.children().isEmpty()) {
            String raw = isOn(holder, "trim") && isOn(owner, "trim") ? Spacing.strip(holder.text()) : holder.text();
            String text = replace ? syntax.expand(holder.where(), raw) : raw;
            return text == null ? null : new DescriptorValue.Text(text);
        }
        if (holder.children().size() > 1 || !Spacing.isBlank(holder.text())) {
            findings.problem(
                    holder.where(), "<" + holder.name() + "> must hold text or one element; wrap the content in one");
            return null;
        }
        XmlElement nested = holder.children().get(0);
        if (DescriptorSyntax.isValueForm(nested)) {
            return nested.name().equals("null") ? new DescriptorValue.Null() : fromOtherBean(nested);
        }
        return new DescriptorValue.Xml(nested.toDom(
                text -> replace ? Objects.requireNonNullElse(syntax.expand(nested.where(), text), text) : text));
    }

    private @Nullable DescriptorValue fromOtherBean(XmlElement element) {
        List<Argument> arguments = arguments(element, "class");
        String named = syntax.required(element, "bean");
        if (named != null && !named.contains(":")) {
            findings.problem(
                    element.where(),
                    "'%s' is not an MBean name, and a node has no JBoss Microcontainer beans; give the value as text, or name an MBean as domain:key=value"
                            .formatted(named));
            return null;
        }
        ObjectName bean = syntax.objectName(element.where(), named);
        if (element.name().equals("value-factory")) {
            String method = syntax.required(element, "method");
            DescriptorValue.Text parameter = inlineText(element, "parameter");
            if (parameter != null && !arguments.isEmpty()) {
                findings.problem(
                        element.where(), "<value-factory> has both parameter=\"...\" and <parameter>; remove one");
            } else if (parameter != null) {
                arguments.add(new Argument(null, parameter));
            }
            DescriptorValue.Text fallback = inlineText(element, "default");
            return bean == null || method == null
                    ? null
                    : new DescriptorValue.Result(bean, method, arguments, fallback);
        }
        String property = syntax.optional(element, "property");
        if (bean == null) {
            return null;
        }
        return property == null
                ? new DescriptorValue.Reference(bean, null)
                : new DescriptorValue.Property(bean, property);
    }

    private boolean isOn(XmlElement element, String flag) {
        String value = Objects.requireNonNullElse(syntax.optional(element, flag), "true");
        if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
            findings.problem(element.where(), "%s=\"%s\" must be true or false".formatted(flag, value));
        }
        return !value.equalsIgnoreCase("false");
    }
}
