package io.trunkline.base.spi.text;

import java.io.IOException;

/** Bytes that are not text in their encoding. The message has the form {@code source:line: problem}, and quotes nothing. */
public final class EncodingException extends IOException {
    private static final long serialVersionUID = 1L;

    private final int line;
    private final String problem;

    EncodingException(String source, int line, String problem) {
        super(source + ":" + line + ": " + problem + "; save it as UTF-8");
        this.line = line;
        this.problem = problem;
    }

    public int line() {
        return line;
    }

    /** The message without the place and the way out. */
    public String problem() {
        return problem;
    }
}
