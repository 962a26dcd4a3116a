package io.trunkline.node.spi;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.NoSuchFileException;
import java.util.Objects;

/** A problem with a node's files, ports or options. Its message tells the operator how to fix it. */
public final class NodeException extends IOException {
    private static final long serialVersionUID = 1;

    public NodeException(String message) {
        super(message);
    }

    public NodeException(String message, Throwable cause) {
        super(message, cause);
    }

    /** Puts an I/O failure in words. The JDK's message for the commonest ones is only the file's name. */
    public static String describe(IOException failure) {
        String message = Objects.requireNonNullElse(failure.getMessage(), failure.toString());
        if (failure instanceof NoSuchFileException) {
            return message + ": no such file or directory";
        } else if (failure instanceof AccessDeniedException) {
            return message + ": permission denied";
        } else if (failure instanceof FileAlreadyExistsException) {
            return message + ": a file is in the way";
        }
        return message;
    }
}
