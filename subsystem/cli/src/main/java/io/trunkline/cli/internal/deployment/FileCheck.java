package io.trunkline.cli.internal.deployment;

import io.trunkline.base.spi.xml.ForeignFiles;
import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.kernel.CheckReport;
import io.trunkline.kernel.DescriptorCheck;
import io.trunkline.mux.spi.ConfigurationException;
import io.trunkline.mux.spi.check.CheckedStackFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The check of one file, whose content tells what kind it is.
 *
 * @param stacks what it defines, if it is a stack file with a usable stack
 */
record FileCheck(CheckReport report, Optional<CheckedStackFile> stacks) {
    static FileCheck of(Path file, boolean forWildFly, ClassLoader libraries) {
        if (!Files.exists(file)) {
            return refused(List.of(file + ": no such file"));
        } else if (file.normalize().toString().toLowerCase(Locale.ROOT).endsWith(".sar")) {
            return descriptor(file, forWildFly);
        } else if (Files.isDirectory(file)) {
            return refused(List.of(file + ": is a directory; name the files in it"));
        }
        try {
            XmlElement root = XmlReader.read(file);
            Optional<String> foreign = ForeignFiles.describe(root);
            if (foreign.isPresent()) {
                return refused(List.of(root.where() + ": " + foreign.get()));
            } else if (CheckedStackFile.isStackFile(root)) {
                CheckedStackFile stacks = CheckedStackFile.load(file.toString(), libraries);
                return new FileCheck(new CheckReport(stacks.problems(), stacks.translations()), Optional.of(stacks));
            } else if (DescriptorCheck.accepts(file)) {
                return descriptor(file, forWildFly);
            }
            return refused(List.of(("%s:%d: the root is <%s>; a stack file has <protocol_stacks> or <config>, and a"
                            + " descriptor <server> or <service>")
                    .formatted(file, root.line(), root.name())));
        } catch (XmlException e) {
            return refused(List.of(Objects.toString(e.getMessage())));
        } catch (ConfigurationException e) {
            return refused(e.problems());
        }
    }

    /** Says in one line whether the file is usable, and which of its stacks are. */
    String verdict() {
        int count = report.problems().size();
        if (count == 0) {
            return "OK" + stacks.map(file -> ", " + named(file.usableStacks())).orElse("");
        }
        String problems = count + (count == 1 ? " problem" : " problems");
        return stacks.map(file -> "%s not usable, %s; %s OK"
                        .formatted(named(file.unusableStacks()), problems, named(file.usableStacks())))
                .orElse("not usable, " + problems);
    }

    private static String named(Set<String> stacks) {
        return (stacks.size() == 1 ? "stack " : "stacks ") + String.join(", ", stacks);
    }

    private static FileCheck descriptor(Path file, boolean forWildFly) {
        return new FileCheck(
                forWildFly ? DescriptorCheck.checkForWildFly(file) : DescriptorCheck.check(file), Optional.empty());
    }

    private static FileCheck refused(List<String> problems) {
        return new FileCheck(new CheckReport(problems, List.of()), Optional.empty());
    }
}
