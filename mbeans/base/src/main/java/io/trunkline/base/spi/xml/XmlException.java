package io.trunkline.base.spi.xml;

/** A document that cannot be read. The message has the form {@code file:line: problem}. */
public final class XmlException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int line;
    private final String problem;

    /** Reports a problem at a line, or in the file as a whole when the line is 0. */
    public XmlException(String source, int line, String problem) {
        super(source + (line > 0 ? ":" + line : "") + ": " + problem);
        this.line = line;
        this.problem = problem;
    }

    public int line() {
        return line;
    }

    /** The message without the place. */
    public String problem() {
        return problem;
    }
}
