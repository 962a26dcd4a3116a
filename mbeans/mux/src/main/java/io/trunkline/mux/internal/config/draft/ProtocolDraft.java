package io.trunkline.mux.internal.config.draft;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A protocol, or an element nested in one, while it is translated and checked. */
public final class ProtocolDraft {
    public final SourcePlace place;
    public final Map<String, AttributeSetting> settings = new LinkedHashMap<>();
    public final List<ProtocolDraft> children = new ArrayList<>();
    public String name;

    /** Null until the name is resolved, and after that if it was refused. */
    public @Nullable Class<?> type;

    public ProtocolDraft(String name, SourcePlace place) {
        this.name = name;
        this.place = place;
    }

    public boolean is(Class<?> kind) {
        return type != null && kind.isAssignableFrom(type);
    }

    /** The expanded value without surrounding space; empty when the attribute is absent. */
    public String value(String attribute) {
        AttributeSetting setting = settings.get(attribute);
        return setting == null ? "" : setting.value().strip();
    }

    public SourcePlace placeOf(String attribute) {
        AttributeSetting setting = settings.get(attribute);
        return setting == null ? place : setting.place();
    }

    /** Sets a value that the file did not give. */
    public void setDefault(String attribute, AttributeSetting setting) {
        settings.put(attribute, setting.asDefaultOf(settings.get(attribute)));
    }

    /** Puts a setting, under a new name, in the position of an existing one. */
    public void replace(String attribute, String newName, AttributeSetting setting) {
        Map<String, AttributeSetting> before = new LinkedHashMap<>(settings);
        settings.clear();
        before.forEach((key, old) -> {
            boolean replaced = key.equals(attribute);
            settings.put(replaced ? newName : key, replaced ? setting : old);
        });
    }

    /** The protocol lists nested in this element, which is how FORK declares its stacks. */
    public List<List<ProtocolDraft>> nestedStacks() {
        return name.equals("config")
                ? List.of(children)
                : children.stream()
                        .flatMap(child -> child.nestedStacks().stream())
                        .toList();
    }

    public XmlTag toTag(AttributeSetting.Form form) {
        Map<String, String> attributes = new LinkedHashMap<>();
        settings.forEach((attribute, setting) -> {
            if (form == AttributeSetting.Form.WRITTEN || !setting.isDropped()) {
                attributes.put(attribute, setting.text(form));
            }
        });
        return new XmlTag(
                name,
                attributes,
                children.stream().map(child -> child.toTag(form)).toList());
    }
}
