package io.trunkline.mux.internal.config;

import io.trunkline.mux.internal.config.draft.StackFindings;
import io.trunkline.mux.internal.config.draft.XmlTag;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/** A stack file that has been read, translated and checked. Immutable. */
public final class StackFile {
    /**
     * Why a stack cannot be used.
     *
     * @param problems each as {@code file:line: problem}
     * @param mistaken whether it holds a mistake, rather than only what this node lacks or refuses
     */
    public record Unusable(List<String> problems, boolean mistaken) {}

    private final String source;

    private final Map<String, StackDefinition> stacks;
    private final Map<String, Unusable> unusable;
    private final List<String> translations;
    private final XmlTag expanded;
    private final XmlTag written;

    StackFile(
            String source,
            Map<String, StackDefinition> stacks,
            Map<String, Unusable> unusable,
            List<String> translations,
            XmlTag expanded,
            XmlTag written) {

        this.source = source;

        this.stacks = Collections.unmodifiableMap(new LinkedHashMap<>(stacks));
        this.unusable = Collections.unmodifiableMap(new LinkedHashMap<>(unusable));
        this.translations = List.copyOf(translations);
        this.expanded = expanded;
        this.written = written;
    }

    public String source() {
        return source;
    }

    /** The usable stacks by name, in file order. */
    public Map<String, StackDefinition> stacks() {
        return stacks;
    }

    /** The other stacks. */
    public Map<String, Unusable> unusable() {
        return unusable;
    }

    /** The problems of all unusable stacks. */
    public List<String> problems() {
        return unusable.values().stream()
                .flatMap(stack -> stack.problems().stream())
                .distinct()
                .toList();
    }

    /** Says of each unusable stack that it is, with its problems on the lines below; empty if there is none. */
    public String describeUnusable() {
        return unusable.keySet().stream().map(this::describeUnusable).collect(Collectors.joining("\n"));
    }

    /** The same for one of them. */
    public String describeUnusable(String stack) {
        return "stack " + StackFindings.quote(stack) + " is unusable:\n"
                + String.join("\n", Objects.requireNonNull(unusable.get(stack)).problems());
    }

    /** What was changed to suit today's JGroups, each as {@code file:line: change}. */
    public List<String> translations() {
        return translations;
    }

    /** The configuration in force: modern XML with properties expanded and secrets masked. */
    public String dump() {
        return expanded.masked().toXml();
    }

    /** The usable stacks as a file to save: modern XML with its expressions and secrets as written. */
    public String upgraded() {
        return written.toXml();
    }
}
