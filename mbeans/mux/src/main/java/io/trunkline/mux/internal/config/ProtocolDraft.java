package io.trunkline.mux.internal.config;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A protocol, or an element nested in one, while it is translated and checked. */
final class ProtocolDraft {
    final Place place;
    final Map<String, Setting> settings = new LinkedHashMap<>();
    final List<ProtocolDraft> children = new ArrayList<>();
    String name;

    /** Null until the name is resolved, and after that if it was refused. */
    @Nullable
    Class<?> type;

    ProtocolDraft(String name, Place place) {
        this.name = name;
        this.place = place;
    }

    boolean is(Class<?> kind) {
        return type != null && kind.isAssignableFrom(type);
    }

    /** The expanded value without surrounding space; empty when the attribute is absent. */
    String value(String attribute) {
        Setting setting = settings.get(attribute);
        return setting == null ? "" : setting.value().strip();
    }

    Place placeOf(String attribute) {
        Setting setting = settings.get(attribute);
        return setting == null ? place : setting.place();
    }

    /** Sets a value that the file did not give. */
    void setDefault(String attribute, Setting setting) {
        settings.put(attribute, setting.asDefaultOf(settings.get(attribute)));
    }

    /** Puts a setting, under a new name, in the position of an existing one. */
    void replace(String attribute, String newName, Setting setting) {
        Map<String, Setting> before = new LinkedHashMap<>(settings);
        settings.clear();
        before.forEach((key, old) -> {
            boolean replaced = key.equals(attribute);
            settings.put(replaced ? newName : key, replaced ? setting : old);
        });
    }

    /** The protocol lists nested in this element, which is how FORK declares its stacks. */
    List<List<ProtocolDraft>> nestedStacks() {
        return name.equals("config")
                ? List.of(children)
                : children.stream()
                        .flatMap(child -> child.nestedStacks().stream())
                        .toList();
    }

    Tag toTag(Setting.Form form) {
        Map<String, String> attributes = new LinkedHashMap<>();
        settings.forEach((attribute, setting) -> {
            if (form == Setting.Form.WRITTEN || !setting.isDropped()) {
                attributes.put(attribute, setting.text(form));
            }
        });
        return new Tag(
                name,
                attributes,
                children.stream().map(child -> child.toTag(form)).toList());
    }
}
