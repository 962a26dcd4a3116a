package io.trunkline.base.spi.xml;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.Locator;
import org.xml.sax.SAXException;
import org.xml.sax.SAXParseException;
import org.xml.sax.ext.DefaultHandler2;
import org.xml.sax.ext.Locator2;

/** Asks the parser for a document's encoding, and stops it at the first thing after the declaration. */
final class EncodingProbe extends DefaultHandler2 {
    private @Nullable Locator locator;
    private String encoding = UTF_8.name();

    private EncodingProbe() {}

    static Charset charsetOf(byte[] document, String source) {
        byte[] bytes = withoutLeadingSpace(document);
        var probe = new EncodingProbe();
        try {
            try {
                XmlReader.newParser(probe).parse(new ByteArrayInputStream(bytes), probe);
            } catch (SAXException stopped) {
                // What is wrong with the document is reported when its text is parsed.
            }
            Charset charset = Charset.forName(probe.encoding);
            if (!charset.equals(UTF_8) && !new String(bytes, charset).startsWith("<")) {
                throw new XmlException(
                        source,
                        1,
                        "this is not " + charset + " text, as it declares; correct the encoding in <?xml ...?>");
            }
            return charset;
        } catch (IOException | IllegalArgumentException e) {
            throw new XmlException(source, 1, "unknown encoding '" + e.getMessage() + "'; use UTF-8");
        }
    }

    /** JGroups allows spaces before the declaration, and the parser does not. */
    private static byte[] withoutLeadingSpace(byte[] bytes) {
        int start = 0;
        while (start < bytes.length && Character.isWhitespace(bytes[start])) {
            start++;
        }
        return Arrays.copyOfRange(bytes, start, bytes.length);
    }

    @Override
    public void setDocumentLocator(Locator documentLocator) {
        locator = documentLocator;
    }

    @Override
    public void startDTD(String name, String publicId, String systemId) throws SAXException {
        throw stop();
    }

    @Override
    public void startElement(String namespace, String localName, String name, Attributes given) throws SAXException {
        throw stop();
    }

    @Override
    public void fatalError(SAXParseException error) throws SAXException {
        throw stop();
    }

    private SAXException stop() {
        if (locator instanceof Locator2 position && position.getEncoding() != null) {
            encoding = position.getEncoding();
        }
        return new SAXException();
    }
}
