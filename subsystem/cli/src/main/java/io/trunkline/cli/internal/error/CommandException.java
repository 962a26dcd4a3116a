package io.trunkline.cli.internal.error;

/** A failure that the user can mend. Its message is all that is printed. */
public final class CommandException extends Exception {
    private static final long serialVersionUID = 1;

    public CommandException(String message) {
        super(message);
    }

    public CommandException(String message, Throwable cause) {
        super(message, cause);
    }
}
