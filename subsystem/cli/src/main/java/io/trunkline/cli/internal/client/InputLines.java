package io.trunkline.cli.internal.client;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.base.spi.text.EncodingException;
import io.trunkline.base.spi.text.TextDecoder;
import io.trunkline.messaging.spi.message.Message;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads messages, one a line. Each line is decoded by itself, so all that come before a bad one are returned. */
public final class InputLines {
    private static final String SOURCE = "the standard input";

    private final InputStream in;
    private final boolean asBytes;
    private Charset charset = UTF_8;
    private long number;

    public InputLines(InputStream in, boolean asBytes) {
        this.in = new BufferedInputStream(in, 64 << 10);
        this.asBytes = asBytes;
    }

    /** Whether {@link #next} is likely to return without waiting. */
    public boolean isReady() throws IOException {
        return in.available() > 0;
    }

    /** A {@code String} or a {@code byte[]}, or null at the end. */
    public @Nullable Object next() throws IOException {
        number++;
        var line = new ByteArrayOutputStream();
        boolean ended = readInto(line);
        byte[] bytes = line.toByteArray();
        if (asBytes) {
            return bytes.length == 0 ? null : Arrays.copyOf(bytes, bytes.length - (ended ? 1 : 0));
        }
        try {
            String text = number == 1
                    ? TextDecoder.decode(bytes, charset, SOURCE)
                    : TextDecoder.decodeRest(bytes, charset, SOURCE);
            if (text.isEmpty()) {
                return null;
            }
            int end = text.length() - (ended ? 1 : 0);
            return text.substring(0, text.startsWith("\r", end - 1) ? end - 1 : end);
        } catch (EncodingException e) {
            throw new IOException(
                    "line " + number + ": " + e.problem() + "; convert it to UTF-8, or send it as it is with --bytes",
                    e);
        }
    }

    /** Returns whether a line feed ended the line. It is then the last character. */
    private boolean readInto(ByteArrayOutputStream line) throws IOException {
        int lastTwo = 0;
        for (int next = in.read(); next >= 0; next = in.read()) {
            line.write(next);
            lastTwo = (lastTwo << 8 | next) & 0xFFFF;
            if (number == 1 && line.size() == 2 && !asBytes) {
                charset = TextDecoder.markedCharset(line.toByteArray()).orElse(UTF_8);
            }
            if (charset.equals(UTF_8)
                    ? next == '\n'
                    : line.size() % 2 == 0 && lastTwo == (charset.equals(UTF_16LE) ? '\n' << 8 : '\n')) {
                return true;
            }
            if (line.size() > Message.MOST_BYTES) {
                throw new IOException(
                        "line " + number + " is over the limit of " + Message.MOST_BYTES + " bytes; split it");
            }
        }
        return false;
    }
}
