package io.trunkline.base.spi.text;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;

/** Turns bytes into text. They are UTF-8 unless a byte order mark says UTF-16. Nothing is guessed or replaced. */
public final class TextDecoder {
    private static final String MARK = "\uFEFF";

    private TextDecoder() {}

    /** The text without its byte order mark. The source names the bytes in an error. */
    public static String decode(byte[] bytes, String source) throws EncodingException {
        return decode(bytes, markedCharset(bytes).orElse(UTF_8), source);
    }

    /** The same, where the encoding is already known. */
    public static String decode(byte[] bytes, Charset charset, String source) throws EncodingException {

        CharsetDecoder decoder = charset.newDecoder();
        CharBuffer decoded = CharBuffer.allocate((int) (bytes.length * (double) decoder.maxCharsPerByte()) + 1);
        boolean malformed =
                decoder.decode(ByteBuffer.wrap(bytes), decoded, true).isError();
        String text = decoded.flip().toString();
        // UTF-16 without a mark, and UTF-32, decode without an error, but with NULs between the letters.
        int nul = text.indexOf('\0');
        if (nul >= 0 || malformed) {
            throw new EncodingException(
                    source,
                    (int) ((nul < 0 ? text : text.substring(0, nul)) + ".")
                            .lines()
                            .count(),
                    problem(charset, nul >= 0));
        }
        return text.startsWith(MARK) ? text.substring(1) : text;
    }

    static String problem(Charset charset, boolean hasNul) {
        return "this is not " + charset + " text"
                + (hasNul ? ": it has a NUL, as UTF-16 without a byte order mark and UTF-32 do" : "");
    }

    /** The encoding whose byte order mark the bytes begin with. */
    public static Optional<Charset> markedCharset(byte[] bytes) {
        return Stream.of(UTF_8, UTF_16LE, UTF_16BE)
                .filter(charset -> {
                    byte[] mark = MARK.getBytes(charset);
                    return Arrays.equals(mark, Arrays.copyOf(bytes, mark.length));
                })
                .findFirst();
    }
}
