package io.trunkline.base.spi.xml;

import io.trunkline.base.spi.xml.SourceText.RawAttribute;
import io.trunkline.base.spi.xml.SourceText.StartTag;
import io.trunkline.base.spi.xml.XmlElement.Attribute;
import io.trunkline.base.spi.xml.XmlElement.Name;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.Locator;
import org.xml.sax.SAXParseException;
import org.xml.sax.ext.DefaultHandler2;
import org.xml.sax.helpers.LocatorImpl;

/** Builds the element tree from SAX events, and enforces the limits that the parser does not. */
final class TreeBuilder extends DefaultHandler2 {
    static final String MALFORMED = "not well-formed XML: ";

    private static final Pattern ENTITY_REFERENCE = Pattern.compile("&(?!#|(?:amp|lt|gt|quot|apos);)([^;]++);");

    private final String source;
    private final Map<String, SourceText> entities = new HashMap<>();
    private final Deque<SourceText> openTexts = new ArrayDeque<>();
    private final Deque<XmlElement> openElements = new ArrayDeque<>();
    private Locator locator = new LocatorImpl();
    private @Nullable XmlElement root;
    private int nodes;
    private int lastLine = 1;

    TreeBuilder(String source, String text) {
        this.source = source;
        openTexts.push(new SourceText(text, 1));
    }

    XmlElement root() {
        return Objects.requireNonNull(root);
    }

    @Override
    public void setDocumentLocator(Locator documentLocator) {
        locator = documentLocator;
    }

    @Override
    public void internalEntityDecl(String name, String value) {
        if (entities.size() >= XmlReader.MAX_ENTITIES) {
            throw refusal("more than " + XmlReader.MAX_ENTITIES + " entities are declared");
        }
        lastLine = currentLine();
        entities.putIfAbsent(name, new SourceText(value, Math.max(1, lastLine - SourceText.lineBreaks(value))));
    }

    @Override
    public void startEntity(String name) {
        openTexts.push(entities.getOrDefault(name, openTexts.element()));
    }

    @Override
    public void endEntity(String name) {
        openTexts.pop();
    }

    @Override
    public void skippedEntity(String name) {
        if (!name.startsWith("%")) {
            throw new XmlException(source, currentLine(), notFetched(name));
        }
    }

    @Override
    public void startElement(String namespace, String localName, String qualifiedName, Attributes given) {
        nodes += 1 + given.getLength();
        if (nodes > XmlReader.MAX_NODES) {
            throw refusal("more than " + XmlReader.MAX_NODES + " elements and attributes; split the file");
        }
        if (openElements.size() >= XmlReader.MAX_DEPTH) {
            throw refusal("elements are nested more than " + XmlReader.MAX_DEPTH + " deep");
        }
        StartTag tag =
                openTexts.element().tagEndingAt(qualifiedName, locator.getLineNumber(), locator.getColumnNumber());
        List<Attribute> attributes = new ArrayList<>();
        for (int i = 0; i < given.getLength(); i++) {
            RawAttribute raw = tag.attributes().getOrDefault(given.getQName(i), new RawAttribute("", tag.line()));
            requireDeclaredEntities(raw);
            Name name = new Name(given.getURI(i), given.getLocalName(i), given.getQName(i));
            attributes.add(new Attribute(name, given.getValue(i), raw.line()));
        }
        XmlElement element =
                new XmlElement(source, tag.line(), new Name(namespace, localName, qualifiedName), attributes);
        if (openElements.isEmpty()) {
            root = element;
        } else {
            openElements.element().append(element);
        }
        openElements.push(element);
        lastLine = tag.line();
    }

    /** Where a DTD went unread, the parser silently drops from attribute values the entities that it might declare. */
    private void requireDeclaredEntities(RawAttribute attribute) {
        Matcher reference = ENTITY_REFERENCE.matcher(attribute.value());
        while (reference.find()) {
            if (!entities.containsKey(reference.group(1))) {
                throw new XmlException(source, attribute.line(), notFetched(reference.group(1)));
            }
        }
    }

    @Override
    public void endElement(String namespace, String localName, String qualifiedName) {
        openElements.pop();
    }

    @Override
    public void characters(char[] text, int start, int length) {
        openElements.element().append(text, start, length);
    }

    @Override
    public void fatalError(SAXParseException error) {
        String message = String.valueOf(error.getMessage());
        if (message.matches("(?s)JAXP0001000[1347].*")) {
            throw new XmlException(
                    source,
                    lastLine,
                    "entity expansion passes the limit of %d references or %d characters"
                            .formatted(XmlReader.MAX_EXPANSIONS, XmlReader.MAX_BYTES));
        }
        throw new XmlException(source, openTexts.element().fileLine(error.getLineNumber()), MALFORMED + message);
    }

    private static String notFetched(String entity) {
        return "entity &" + entity + "; is external or undeclared, and nothing is fetched; put its text in this file";
    }

    private int currentLine() {
        return openTexts.element().fileLine(locator.getLineNumber());
    }

    private XmlException refusal(String problem) {
        return new XmlException(source, currentLine(), problem);
    }
}
