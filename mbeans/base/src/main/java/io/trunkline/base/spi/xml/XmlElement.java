package io.trunkline.base.spi.xml;

import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.jspecify.annotations.Nullable;
import org.w3c.dom.Document;
import org.w3c.dom.Element;

/** An element that knows its place in its file. It does not change once {@link XmlReader} has returned it. */
public final class XmlElement {
    /** A name as written, with the namespace and local name that it stands for. */
    record Name(String namespace, String local, String qualified) {}

    record Attribute(Name name, String value, int line) {}

    private final String source;
    private final int line;
    private final Name name;
    private final List<Attribute> allAttributes;

    // A file may have 200,000 elements, so an element makes nothing that it does not need.
    private List<XmlElement> children = List.of();
    private volatile @Nullable Map<String, String> plainAttributes;

    /** In the parent, between the previous element and this one. */
    private String textBefore = "";

    /** After the last child. */
    private @Nullable StringBuilder lastText;

    XmlElement(String source, int line, Name name, List<Attribute> attributes) {
        this.source = source;
        this.line = line;
        this.name = name;
        this.allAttributes = List.copyOf(attributes);
    }

    void append(XmlElement child) {
        if (children.isEmpty()) {
            children = new ArrayList<>(2);
        }
        children.add(child);
        child.textBefore = lastText();
        lastText = null;
    }

    void append(char[] text, int start, int length) {
        if (lastText == null) {
            lastText = new StringBuilder(length);
        }
        lastText.append(text, start, length);
    }

    private String lastText() {
        return lastText == null ? "" : lastText.toString();
    }

    /** The name without its prefix. */
    public String name() {
        return name.local();
    }

    /** The namespace URI; empty when there is none. */
    public String namespace() {
        return name.namespace();
    }

    public String source() {
        return source;
    }

    /** The line on which the start tag begins; for an element inside an entity, within that entity's declaration. */
    public int line() {
        return line;
    }

    /** The line of an attribute, or of the element if it has none of that name. */
    public int line(String attribute) {
        return allAttributes.stream()
                .filter(candidate -> candidate.name().qualified().equals(attribute))
                .mapToInt(Attribute::line)
                .findFirst()
                .orElse(line);
    }

    /** The place as {@code file:line}. */
    public String where() {
        return source + ":" + line;
    }

    /** The attributes in file order, without those in a namespace such as {@code xsi:schemaLocation}. */
    public Map<String, String> attributes() {
        Map<String, String> known = plainAttributes;
        if (known == null) {
            Map<String, String> plain = new LinkedHashMap<>();
            allAttributes.stream()
                    .filter(attribute -> attribute.name().namespace().isEmpty())
                    .forEach(attribute -> plain.put(attribute.name().local(), attribute.value()));
            known = plain.isEmpty() ? Map.of() : Collections.unmodifiableMap(plain);
            plainAttributes = known;
        }
        return known;
    }

    public @Nullable String attribute(String attribute) {
        return attributes().get(attribute);
    }

    /** The value of {@code xsi:schemaLocation}; empty when there is none. */
    public String schemaLocation() {
        return allAttributes.stream()
                .filter(attribute -> attribute.name().local().equals("schemaLocation"))
                .map(Attribute::value)
                .findFirst()
                .orElse("");
    }

    public List<XmlElement> children() {
        return Collections.unmodifiableList(children);
    }

    public List<XmlElement> children(String localName) {
        return children.stream().filter(child -> child.name().equals(localName)).toList();
    }

    /** The text and CDATA directly inside this element, untrimmed. */
    public String text() {
        return children.stream().map(child -> child.textBefore).collect(Collectors.joining()) + lastText();
    }

    /** Copies this element into a DOM document of its own, passing each text and attribute value through a filter. */
    public Element toDom(UnaryOperator<String> filter) {
        try {
            Document document = DocumentBuilderFactory.newDefaultNSInstance()
                    .newDocumentBuilder()
                    .newDocument();
            Element root = toDom(document, filter);
            document.appendChild(root);
            return root;
        } catch (ParserConfigurationException e) {
            throw new IllegalStateException("the JDK's DOM builder refused its default settings", e);
        }
    }

    private Element toDom(Document document, UnaryOperator<String> filter) {
        Element element = document.createElementNS(domNamespace(name), name.qualified());
        for (Attribute attribute : allAttributes) {
            element.setAttributeNS(
                    domNamespace(attribute.name()), attribute.name().qualified(), filter.apply(attribute.value()));
        }
        for (XmlElement child : children) {
            appendText(element, child.textBefore, filter);
            element.appendChild(child.toDom(document, filter));
        }
        appendText(element, lastText(), filter);
        return element;
    }

    private static void appendText(Element parent, String text, UnaryOperator<String> filter) {
        if (!text.isEmpty()) {
            parent.appendChild(parent.getOwnerDocument().createTextNode(filter.apply(text)));
        }
    }

    private static @Nullable String domNamespace(Name name) {
        return name.namespace().isEmpty() ? null : name.namespace();
    }

    @Override
    public String toString() {
        return "<" + name.qualified() + "> at " + where();
    }
}
