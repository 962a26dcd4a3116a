package io.trunkline.mux.internal.config;

import io.trunkline.mux.internal.config.StackDefinition.Layer;
import io.trunkline.mux.internal.config.draft.XmlTag;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** How two definitions of a stack differ. */
record StackDiff(List<String> structure, List<Change> attributes) {
    /** A changed attribute of the layer at an index in the old definition; null stands for JGroups' default. */
    record Change(
            int layer,
            String protocol,
            String attribute,
            @Nullable String from,
            @Nullable String to) {
        @Override
        public String toString() {
            return protocol + "." + attribute + ": " + shown(from) + " -> " + shown(to);
        }

        private String shown(@Nullable String value) {
            return value == null ? "(default)" : XmlTag.masked(attribute, value);
        }
    }

    static StackDiff between(StackDefinition before, StackDefinition after) {
        List<String> structure = new ArrayList<>();
        List<Change> attributes = new ArrayList<>();
        List<Layer> unmatched = new ArrayList<>(after.layers());
        for (int index = 0; index < before.layers().size(); index++) {
            Layer old = before.layers().get(index);
            Layer match = unmatched.stream()
                    .filter(layer -> layer.type().equals(old.type()))
                    .findFirst()
                    .orElse(null);
            if (match == null) {
                structure.add(old.tag().name() + " removed");
                continue;
            }
            unmatched.remove(match);
            attributes.addAll(changes(index, old.tag(), match.tag()));
            if (!old.tag().children().equals(match.tag().children())) {
                structure.add(old.tag().name() + ": its child elements changed");
            }
        }
        unmatched.forEach(layer -> structure.add(layer.tag().name() + " added"));
        if (structure.isEmpty() && !before.protocolNames().equals(after.protocolNames())) {
            structure.add("protocols reordered: " + String.join(", ", after.protocolNames()));
        }
        if (before.totalOrder() != after.totalOrder()) {
            structure.add("total order " + (after.totalOrder() ? "added" : "removed")
                    + "; it applies to services that are deployed after the stack's restart");
        }
        return new StackDiff(structure, attributes);
    }

    private static List<Change> changes(int layer, XmlTag before, XmlTag after) {
        Set<String> names = new LinkedHashSet<>(before.attributes().keySet());
        names.addAll(after.attributes().keySet());
        return names.stream()
                .map(name -> new Change(
                        layer,
                        before.name(),
                        name,
                        before.attributes().get(name),
                        after.attributes().get(name)))
                .filter(change -> !Objects.equals(change.from(), change.to()))
                .toList();
    }
}
