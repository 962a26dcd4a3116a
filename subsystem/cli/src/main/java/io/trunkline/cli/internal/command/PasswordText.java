package io.trunkline.cli.internal.command;

import io.trunkline.base.spi.files.SingleLine;
import io.trunkline.cli.internal.error.CommandException;
import java.io.IOException;
import java.io.InputStream;

/** Reads a password as any editor or shell writes it: with or without a byte order mark, and with any line end. */
final class PasswordText {
    private static final int MOST_BYTES = 64 << 10;

    private PasswordText() {}

    /** The only line that is not blank. Spaces around it are part of it. */
    static String read(InputStream in, String source) throws CommandException, IOException {
        byte[] bytes = in.readNBytes(MOST_BYTES);
        return SingleLine.of(bytes, source)
                .filter(unused -> bytes.length < MOST_BYTES)
                .orElseThrow(
                        () -> new CommandException(source + " must hold the password on one line, and nothing else"));
    }
}
