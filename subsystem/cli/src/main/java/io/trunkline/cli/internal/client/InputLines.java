package io.trunkline.cli.internal.client;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.base.spi.text.EncodingException;
import io.trunkline.base.spi.text.TextReader;
import io.trunkline.messaging.spi.message.Message;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** Reads messages, one a line. All lines that come before a bad one are returned. */
public final class InputLines {
    private final InputStream bytes;
    private final TextReader text;
    private final boolean asBytes;
    private long number;

    public InputLines(InputStream in, boolean asBytes) {
        bytes = new BufferedInputStream(in, 64 << 10);
        text = new TextReader(bytes, "the standard input");
        this.asBytes = asBytes;
    }

    /** Whether {@link #next} is likely to return without waiting. */
    public boolean isReady() throws IOException {
        return asBytes ? bytes.available() > 0 : text.isReady();
    }

    /** A {@code String} or a {@code byte[]}, or null at the end. */
    public @Nullable Object next() throws IOException {
        number++;
        int next = read();
        if (next < 0) {
            return null;
        }
        var gathered = new StringBuilder();
        for (; next >= 0 && next != '\n' && gathered.length() <= Message.MOST_BYTES; next = read()) {
            gathered.append((char) next);
        }
        String line = gathered.toString();
        byte[] encoded = line.getBytes(asBytes ? ISO_8859_1 : UTF_8);
        if (encoded.length > Message.MOST_BYTES) {
            throw new IOException(
                    "line " + number + " is over the limit of " + Message.MOST_BYTES + " bytes; split it");
        }
        if (asBytes) {
            return encoded;
        }
        return line.endsWith("\r") ? line.substring(0, line.length() - 1) : line;
    }

    private int read() throws IOException {
        try {
            return asBytes ? bytes.read() : text.read();
        } catch (EncodingException e) {
            throw new IOException(
                    "line " + number + ": " + e.problem() + "; convert it to UTF-8, or send it as it is with --bytes",
                    e);
        }
    }
}
