package io.trunkline.base.spi.files;

import io.trunkline.base.spi.text.EncodingException;
import io.trunkline.base.spi.text.TextDecoder;
import java.util.List;
import java.util.Optional;

/** Reads one line as any editor or shell writes it: with or without a byte order mark, and with any line end. */
public final class SingleLine {
    private SingleLine() {}

    /** The only line that is not blank, with the spaces around it. Nothing, if there is none or there are more. */
    public static Optional<String> of(byte[] bytes, String source) throws EncodingException {
        List<String> lines = TextDecoder.decode(bytes, source)
                .lines()
                .filter(line -> !line.isBlank())
                .toList();
        return lines.size() == 1 ? Optional.of(lines.get(0)) : Optional.empty();
    }
}
