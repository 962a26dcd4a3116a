package io.trunkline.base.spi.xml;

import io.trunkline.base.spi.text.EncodingException;
import io.trunkline.base.spi.text.TextDecoder;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.regex.Pattern;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParser;
import javax.xml.parsers.SAXParserFactory;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.ext.DefaultHandler2;

/** Reads XML within fixed limits, and never fetches a DTD, schema or entity. Failures are {@link XmlException}s. */
public final class XmlReader {
    /** The most bytes in a file, and the most characters that its entities may expand to. */
    public static final int MAX_BYTES = 4 * 1024 * 1024;

    static final int MAX_DEPTH = 100;
    static final int MAX_NODES = 200_000;
    static final int MAX_ENTITIES = 500;
    static final int MAX_EXPANSIONS = 10_000;

    /** JGroups allows spaces before it, and XML does not. */
    private static final Pattern DECLARATION = Pattern.compile("\\A\\s*+<\\?xml\\s[^<>]{0,200}\\?>");

    private XmlReader() {}

    /** Returns the root element of a file. */
    public static XmlElement read(Path file) {
        return read(bytesOf(file), file.toString());
    }

    /** Returns the root element of a stream, which stays open; {@code source} names it in messages. */
    public static XmlElement read(InputStream in, String source) {
        try {
            return read(in.readNBytes(MAX_BYTES + 1), source);
        } catch (IOException e) {
            throw unreadable(source, e);
        }
    }

    /** Returns the root element of a document; {@code source} names it in messages. */
    public static XmlElement read(byte[] bytes, String source) {
        if (bytes.length > MAX_BYTES) {
            throw new XmlException(source, 0, "the file is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
        }
        String text = text(bytes, source);
        if (text.isBlank()) {
            throw new XmlException(source, 1, "the file is empty");
        }
        try {
            return parse(text, source);
        } catch (XmlException strict) {
            // JGroups accepts comments that XML does not, inside a tag for one, and its own stock files have them.
            if (!strict.problem().startsWith(TreeBuilder.MALFORMED) || !text.contains("<!--")) {
                throw strict;
            }
            return parse(SourceText.withoutComments(text), source);
        }
    }

    /**
     * Returns a document's text with LF line ends and without its declaration; lines keep their numbers. A byte order mark
     * wins over the declaration, which editors do not change when they save in another encoding.
     */
    public static String text(byte[] bytes, String source) {
        try {
            Charset charset = TextDecoder.markedCharset(bytes).orElseGet(() -> EncodingProbe.charsetOf(bytes, source));
            String text = TextDecoder.decode(bytes, charset, source)
                    .replace("\r\n", "\n")
                    .replace('\r', '\n');
            return DECLARATION.matcher(text).replaceFirst(found -> "\n".repeat(SourceText.lineBreaks(found.group())));
        } catch (EncodingException e) {
            throw new XmlException(
                    source, e.line(), e.problem() + "; save the file as UTF-8, or name its encoding in <?xml ...?>");
        }
    }

    private static XmlElement parse(String text, String source) {
        TreeBuilder builder = new TreeBuilder(source, text);
        try {
            newParser(builder).parse(new InputSource(new StringReader(text)), builder);
        } catch (IOException | SAXException e) {
            throw unreadable(source, e);
        }
        return builder.root();
    }

    /** Returns a file's content, cut off one byte past the limit so that reading it as XML refuses it. */
    public static byte[] bytesOf(Path file) {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new XmlException(file.toString(), 0, "this is not a regular file");
        }
        try (InputStream in = Files.newInputStream(file)) {
            return in.readNBytes(MAX_BYTES + 1);
        } catch (NoSuchFileException e) {
            throw new XmlException(file.toString(), 0, "no such file");
        } catch (AccessDeniedException e) {
            throw new XmlException(file.toString(), 0, "cannot be read: permission denied");
        } catch (IOException e) {
            throw unreadable(file.toString(), e);
        }
    }

    private static XmlException unreadable(String source, Exception cause) {
        XmlException failure = new XmlException(source, 0, "cannot be read: " + cause.getMessage());
        failure.initCause(cause);
        return failure;
    }

    static SAXParser newParser(DefaultHandler2 builder) {
        try {
            SAXParserFactory factory = SAXParserFactory.newDefaultNSInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
            factory.setFeature("http://xml.org/sax/features/external-general-entities", false);
            factory.setFeature("http://xml.org/sax/features/external-parameter-entities", false);
            SAXParser parser = factory.newSAXParser();
            parser.setProperty(XMLConstants.ACCESS_EXTERNAL_DTD, "");
            parser.setProperty(XMLConstants.ACCESS_EXTERNAL_SCHEMA, "");
            parser.setProperty("jdk.xml.entityExpansionLimit", String.valueOf(MAX_EXPANSIONS));
            parser.setProperty("jdk.xml.totalEntitySizeLimit", String.valueOf(MAX_BYTES));
            parser.setProperty("http://xml.org/sax/properties/lexical-handler", builder);
            parser.setProperty("http://xml.org/sax/properties/declaration-handler", builder);
            return parser;
        } catch (ParserConfigurationException | SAXException e) {
            throw new IllegalStateException("the JDK's XML parser refused a safety setting", e);
        }
    }
}
