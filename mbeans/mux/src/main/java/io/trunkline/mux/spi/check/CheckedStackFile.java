package io.trunkline.mux.spi.check;

import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.mux.internal.config.StackFile;
import io.trunkline.mux.internal.config.StackFiles;
import io.trunkline.mux.spi.ConfigurationException;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** The outcome of reading, translating and checking a stack file. */
public final class CheckedStackFile {
    private final StackFile file;

    private CheckedStackFile(StackFile file) {
        this.file = file;
    }

    /**
     * Loads a path, URL or resource. Resources and protocol classes are looked for in {@code resources}.
     *
     * @throws ConfigurationException if the file as a whole cannot be used
     */
    public static CheckedStackFile load(String location, ClassLoader resources) {
        return new CheckedStackFile(StackFiles.load(location, resources));
    }

    /** Tells a stack file from a descriptor by its root element. */
    public static boolean isStackFile(XmlElement root) {
        return StackFile.isStackFile(root);
    }

    /** The names of the usable stacks, in file order. */
    public Set<String> usableStacks() {
        return file.stacks().keySet();
    }

    public Set<String> unusableStacks() {
        return file.unusable().keySet();
    }

    /** The problems of all unusable stacks, each as {@code file:line: problem}. */
    public List<String> problems() {
        return file.problems();
    }

    /** If the file has this stack and it is unusable, says so, with its problems on the lines below. */
    public Optional<String> describeUnusable(String stack) {
        return Optional.of(stack).filter(file.unusable()::containsKey).map(file::describeUnusable);
    }

    /** What was changed to suit today's JGroups, each as {@code file:line: change}. */
    public List<String> translations() {
        return file.translations();
    }

    /** The usable stacks as modern XML, with properties expanded and secrets masked. */
    public String dump() {
        return file.dump();
    }

    /** The usable stacks as a file to save: modern XML with its expressions and secrets as written. */
    public String upgraded() {
        return file.upgraded();
    }
}
