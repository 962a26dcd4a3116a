package io.trunkline.cli.internal.command;

import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The {@code -Dkey=value} options of every command that reads stack files or descriptors. */
public final class PropertyOptions {
    @Spec(Spec.Target.MIXEE)
    @SuppressWarnings("NullAway.Init") // set by picocli
    private CommandSpec command;

    @Option(
            names = "-D",
            paramLabel = "key=value",
            mapFallbackValue = "",
            description = "Set a system property, which stack files and descriptors can refer to. You can repeat"
                    + " this option.")
    private Map<String, String> properties = new LinkedHashMap<>();

    public void apply() {
        if (properties.containsKey("")) {
            throw new ParameterException(command.commandLine(), "-D needs a name, as in -Dkey=value");
        }
        properties.forEach(System::setProperty);
    }
}
