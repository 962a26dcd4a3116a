package io.trunkline.mux.internal.xml;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns a file's bytes into text. Editors change a file's encoding without touching its declaration, so what the bytes
 * show wins over what the declaration says.
 */
final class XmlDecoder {
    private static final Pattern DECLARATION = Pattern.compile("\\A\\s*+<\\?xml\\s[^<>]{0,200}\\?>");
    private static final Pattern ENCODING = Pattern.compile("encoding\\s*=\\s*[\"']([^\"']+)[\"']");

    private XmlDecoder() {}

    /** Returns the text with LF line ends and without its byte order mark and declaration; lines keep their numbers. */
    static String decode(byte[] bytes, String source) {
        Charset charset = charsetOf(bytes, source);
        CharsetDecoder decoder = charset.newDecoder();
        CharBuffer decoded = CharBuffer.allocate((int) (bytes.length * decoder.maxCharsPerByte()) + 1);
        boolean malformed =
                decoder.decode(ByteBuffer.wrap(bytes), decoded, true).isError();
        String text = decoded.flip().toString().replace("\r\n", "\n").replace('\r', '\n');
        if (malformed) {
            throw new XmlException(
                    source,
                    1 + SourceText.lineBreaks(text),
                    "this is not " + charset + " text; save the file as UTF-8, or name its encoding in <?xml ...?>");
        }
        return DECLARATION
                .matcher(text.startsWith("\uFEFF") ? text.substring(1) : text)
                .replaceFirst(declaration -> "\n".repeat(SourceText.lineBreaks(declaration.group())));
    }

    private static Charset charsetOf(byte[] bytes, String source) {
        String head = new String(bytes, 0, Math.min(bytes.length, 1024), ISO_8859_1);
        if (head.startsWith("\u00FE\u00FF") || head.startsWith("\0")) {
            return UTF_16BE;
        }
        if (head.startsWith("\u00FF\u00FE") || head.startsWith("\0", 1)) {
            return UTF_16LE;
        }
        Matcher declaration = DECLARATION.matcher(head);
        Matcher encoding = ENCODING.matcher(declaration.find() ? declaration.group() : "");
        if (!encoding.find()) {
            return UTF_8;
        }
        try {
            Charset declared = Charset.forName(encoding.group(1));
            return declared.name().startsWith("UTF-") ? UTF_8 : declared;
        } catch (IllegalArgumentException e) {
            throw new XmlException(source, 1, "unknown encoding '" + encoding.group(1) + "'; use UTF-8");
        }
    }
}
