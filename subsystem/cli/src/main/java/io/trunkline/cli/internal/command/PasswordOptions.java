package io.trunkline.cli.internal.command;

import io.trunkline.base.spi.text.EncodingException;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.NodeException;
import java.io.Console;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Where a password comes from. It is never an argument, which other users of the machine could read. */
public final class PasswordOptions {
    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // set by picocli
    private CommandSpec spec;

    @Option(names = "--password-stdin", description = "Read the password from the standard input.")
    private boolean fromInput;

    @Option(
            names = "--password-file",
            paramLabel = "FILE",
            description = "Read the password from this file. It is one line of UTF-8, or of UTF-16 with a byte"
                    + " order mark, and spaces are part of it. Without a password option, 'user', 'publish' and"
                    + " 'subscribe' ask at the terminal.")
    private @Nullable Path file;

    public boolean isGiven() {
        return fromInput || file != null;
    }

    public boolean usesInput() {
        return fromInput;
    }

    /** A terminal is asked twice for a password that is new. */
    @SuppressWarnings("SystemConsoleNull") // a console that is no terminal reads a line, which is as good
    public String read(String user, boolean isNew) throws CommandException {
        Console console = System.console();
        if (fromInput ? file != null : file == null && console == null) {
            throw new ParameterException(spec.commandLine(), "give one of --password-stdin and --password-file");
        }
        if (file == null && console != null) {
            String password = ask(console, "Password for " + Printed.line(user) + ": ");
            if (isNew && !password.equals(ask(console, "Again: "))) {
                throw new CommandException("the two passwords differ; nothing is changed");
            }
            return password;
        }
        String source = file == null ? "the standard input" : file.toString();
        try (InputStream in = file == null ? System.in : Files.newInputStream(file)) {
            return PasswordText.read(in, source);
        } catch (EncodingException e) {
            throw new CommandException(String.valueOf(e.getMessage()), e);
        } catch (IOException e) {
            throw new CommandException("cannot read the password from " + source + ": " + NodeException.describe(e), e);
        }
    }

    private static String ask(Console console, String prompt) throws CommandException {
        char[] typed = console.readPassword("%s", prompt);
        if (typed == null || typed.length == 0) {
            throw new CommandException("no password was typed");
        }
        return new String(typed);
    }
}
