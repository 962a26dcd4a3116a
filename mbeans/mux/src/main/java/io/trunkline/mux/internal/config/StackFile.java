package io.trunkline.mux.internal.config;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A stack file that has been read, translated and checked. Immutable. */
public final class StackFile {
    private final String source;

    private final Map<String, StackDefinition> stacks;
    private final List<String> translations;
    private final Tag expanded;
    private final Tag written;

    StackFile(
            String source, Map<String, StackDefinition> stacks, List<String> translations, Tag expanded, Tag written) {

        this.source = source;

        this.stacks = Collections.unmodifiableMap(new LinkedHashMap<>(stacks));
        this.translations = List.copyOf(translations);
        this.expanded = expanded;
        this.written = written;
    }

    public String source() {
        return source;
    }

    /** The stacks by name, in file order. */
    public Map<String, StackDefinition> stacks() {
        return stacks;
    }

    /** What was changed to suit today's JGroups, each as {@code file:line: change}. */
    public List<String> translations() {
        return translations;
    }

    /** The configuration in force: modern XML with properties expanded and secrets masked. */
    public String dump() {
        return expanded.masked().toXml();
    }

    /** The file to save in place of the old one: modern XML with its expressions and secrets as written. */
    public String upgraded() {
        return written.toXml();
    }
}
