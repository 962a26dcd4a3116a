package io.trunkline.mux.internal.config;

import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.mux.internal.config.draft.StackFindings;
import io.trunkline.mux.internal.config.draft.XmlTag;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;

/**
 * A stack file that has been read, translated and checked.
 *
 * @param stacks the usable stacks by name, in file order
 * @param unusable the other stacks
 * @param translations what was changed to suit today's JGroups, each as {@code file:line: change}
 */
public record StackFile(
        String source,
        Map<String, StackDefinition> stacks,
        Map<String, Unusable> unusable,
        List<String> translations,
        XmlTag expanded,
        XmlTag written) {
    /**
     * Why a stack cannot be used.
     *
     * @param problems each as {@code file:line: problem}
     * @param mistaken whether it holds a mistake, rather than only what this node lacks or refuses
     */
    public record Unusable(List<String> problems, boolean mistaken) {}

    /** Tells a stack file from a descriptor by its root element. */
    public static boolean isStackFile(XmlElement root) {
        return isConfig(root) || root.name().equals("protocol_stacks");
    }

    static boolean isConfig(XmlElement element) {
        return element.name().equalsIgnoreCase("config");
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

    /** The configuration in force: modern XML with properties expanded and secrets masked. */
    public String dump() {
        return expanded.masked().toXml();
    }

    /** The usable stacks as a file to save: modern XML with its expressions and secrets as written. */
    public String upgraded() {
        return written.toXml();
    }
}
