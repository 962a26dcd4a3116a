package io.trunkline.wildfly.internal;

import java.util.List;
import java.util.ListResourceBundle;
import java.util.Locale;
import java.util.Map;
import java.util.ResourceBundle;
import java.util.concurrent.ConcurrentHashMap;
import org.jboss.as.controller.descriptions.StandardResourceDescriptionResolver;

/** The descriptions of one resource, kept beside its definitions instead of in a bundle. */
final class ResourceDescriptions extends StandardResourceDescriptionResolver {
    private static final String PREFIX = "resource";

    private final Map<String, String> texts = new ConcurrentHashMap<>();

    ResourceDescriptions(String description) {
        super(PREFIX, PREFIX, ResourceDescriptions.class.getClassLoader(), true, false);
        texts.put(PREFIX, description);
    }

    /** The key is an attribute, an operation, a child type, or {@code operation.parameter}. */
    ResourceDescriptions with(String key, String text) {
        texts.put(PREFIX + "." + key, text);
        return this;
    }

    ResourceDescriptions with(List<MBeanAttribute> members) {
        members.forEach(member -> with(member.definition().getName(), member.description()));
        return this;
    }

    @Override
    public ResourceBundle getResourceBundle(Locale locale) {
        return new ListResourceBundle() {
            @Override
            protected Object[][] getContents() {
                return texts.entrySet().stream()
                        .map(text -> new Object[] {text.getKey(), text.getValue()})
                        .toArray(Object[][]::new);
            }
        };
    }
}
