package io.trunkline.management.internal.guard;

import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.MBeanFeatureInfo;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.TabularData;
import javax.management.openmbean.TabularDataSupport;
import org.jspecify.annotations.Nullable;

/** Tells secrets by their names, and masks them. */
final class SecretMasking {
    static final String MASK = "***";

    private static final String WORDS =
            "passw|passcode|passphrase|pwd|storepass|credential|secret|token|auth_value|api.?key|[._]key\\b";
    private static final Pattern NAME = Pattern.compile("(?i)" + WORDS);
    /** A value may hold spaces, so it is taken to run to the end of the text. */
    private static final Pattern ASSIGNED = Pattern.compile("(?is)(?:" + WORDS + ")[\\w.-]{0,64}+\\s{0,8}=(.+)");

    private static final Pattern IN_URL = Pattern.compile("://[^/:@\\s]*+:([^/\\s]+)@");

    private SecretMasking() {}

    static boolean isSecretName(String name) {
        return NAME.matcher(name).find();
    }

    static boolean isMarked(MBeanFeatureInfo feature) {
        return Boolean.parseBoolean(String.valueOf(feature.getDescriptor().getFieldValue("secret")));
    }

    /** Masks what follows {@code password=} and the like, and a URL's password, and hands each to {@code found}. */
    static String inText(String text, Consumer<String> found) {
        String masked = text;
        for (Pattern form : List.of(ASSIGNED, IN_URL)) {
            masked = form.matcher(masked).replaceAll(match -> {
                found.accept(match.group(1));
                String whole = match.group();
                return Matcher.quoteReplacement(whole.substring(0, match.start(1) - match.start())
                        + MASK
                        + whole.substring(match.end(1) - match.start()));
            });
        }
        return masked;
    }

    /** The JVM shows every {@code -D} option, which is how stack files and descriptors are given their secrets. */
    static @Nullable Object inAttribute(ObjectName mbean, String attribute, @Nullable Object value)
            throws OpenDataException {
        if (!mbean.getCanonicalName().equals(ManagementFactory.RUNTIME_MXBEAN_NAME)) {
            return value;
        }
        if (attribute.equals("InputArguments") && value instanceof String[] options) {
            return Stream.of(options)
                    .map(option -> inText(option, secret -> {}))
                    .toArray(String[]::new);
        }
        return attribute.equals("SystemProperties") && value instanceof TabularData table ? inProperties(table) : value;
    }

    static AttributeList inAttributes(ObjectName mbean, AttributeList attributes) throws OpenDataException {
        var masked = new AttributeList(attributes.size());
        for (Attribute each : attributes.asList()) {
            masked.add(new Attribute(each.getName(), inAttribute(mbean, each.getName(), each.getValue())));
        }
        return masked;
    }

    private static TabularData inProperties(TabularData properties) throws OpenDataException {
        var masked = new TabularDataSupport(properties.getTabularType());
        for (Object entry : properties.values()) {
            var row = (CompositeData) entry;
            String key = (String) row.get("key");
            String value = isSecretName(key) ? MASK : inText((String) row.get("value"), secret -> {});
            masked.put(new CompositeDataSupport(row.getCompositeType(), Map.of("key", key, "value", value)));
        }
        return masked;
    }
}
