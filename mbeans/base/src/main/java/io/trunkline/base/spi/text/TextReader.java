package io.trunkline.base.spi.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import org.jspecify.annotations.Nullable;

/** Decodes a stream as it arrives, by the rules of {@link TextDecoder}. All that comes before a mistake can be read. */
public final class TextReader {
    /** Marks malformed bytes, as no text has this surrogate alone. A decoder that threw would lose what it had read ahead. */
    private static final String MALFORMED = "\uDC00";

    private final InputStream in;
    private final String source;
    private @Nullable Reader decoded;
    private Charset charset = UTF_8;
    private int last;
    private int line = 1;

    /** Reads nothing yet. The source names the stream in an error. */
    public TextReader(InputStream in, String source) {
        this.in = new BufferedInputStream(in);
        this.source = source;
    }

    /** Whether {@link #read} is likely to return without waiting. */
    public boolean isReady() throws IOException {
        return decoded == null ? in.available() > 0 : decoded.ready();
    }

    /** The next character, or -1 at the end. A mistake throws an {@link EncodingException}. */
    public int read() throws IOException {
        if (decoded == null) {
            decoded = open();
            int first = decoded.read();
            return checked(first == '\uFEFF' ? decoded.read() : first);
        }
        return checked(decoded.read());
    }

    private Reader open() throws IOException {
        in.mark(3);
        int first = in.read();
        if (first < 0) {
            // A terminal reports the end only once.
            return Reader.nullReader();
        }
        // Only a mark of UTF-16 is worth waiting for: a person may have typed just a line feed.
        if (first >= 0xFE) {
            in.reset();
            charset = TextDecoder.markedCharset(in.readNBytes(2)).orElse(UTF_8);
        }
        in.reset();
        return new BufferedReader(new InputStreamReader(
                in,
                charset.newDecoder().onMalformedInput(CodingErrorAction.REPLACE).replaceWith(MALFORMED)));
    }

    private int checked(int next) throws EncodingException {
        if (next == 0 || (next == MALFORMED.charAt(0) && !Character.isHighSurrogate((char) last))) {
            throw new EncodingException(source, line, TextDecoder.problem(charset, next == 0));
        }
        line += next == '\n' ? 1 : 0;
        last = next;
        return next;
    }
}
