package io.trunkline.mux.internal.config.draft;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** An immutable XML element without text. */
public record XmlTag(String name, Map<String, String> attributes, List<XmlTag> children) {
    private static final int WIDTH = 110;
    private static final String MASK = "***";
    private static final Pattern SECRET_NAME = Pattern.compile(
            "(?i).*(passw|passcode|passphrase|pwd|credential|auth_value).*|.*(secret|token|_key|apikey)");
    private static final Pattern SECRET_IN_URL =
            Pattern.compile("(?i)((?:password|pwd)=)[^&;]*|(://[^/:@]*:)[^/@]*(?=@)");

    public XmlTag {
        attributes = Collections.unmodifiableMap(new LinkedHashMap<>(attributes));
        children = List.copyOf(children);
    }

    public static boolean isSecret(String attribute) {
        return SECRET_NAME.matcher(attribute).matches();
    }

    public static String masked(String attribute, String value) {
        return isSecret(attribute) ? MASK : SECRET_IN_URL.matcher(value).replaceAll("$1$2" + MASK);
    }

    public XmlTag masked() {
        Map<String, String> shown = new LinkedHashMap<>(attributes);
        shown.replaceAll(XmlTag::masked);
        return new XmlTag(name, shown, children.stream().map(XmlTag::masked).toList());
    }

    /** Writes a document in ASCII, so that it survives any terminal's encoding. */
    public String toXml() {
        StringBuilder out = new StringBuilder();
        write(out, "");
        return out.toString();
    }

    private void write(StringBuilder out, String indent) {
        int lineStart = out.length();
        out.append(indent).append('<').append(name);
        for (Map.Entry<String, String> attribute : attributes.entrySet()) {
            String text = " " + attribute.getKey() + "=\"" + escape(attribute.getValue()) + "\"";
            int column = out.length() - lineStart;
            if (column + text.length() > WIDTH && column > indent.length() + 1 + name.length()) {
                lineStart = out.append('\n').length();
                out.append(indent).append("   ");
            }
            out.append(text);
        }
        if (children.isEmpty()) {
            out.append("/>\n");
            return;
        }
        out.append(">\n");
        children.forEach(child -> child.write(out, indent + "  "));
        out.append(indent).append("</").append(name).append(">\n");
    }

    private static String escape(String value) {
        StringBuilder out = new StringBuilder();
        value.codePoints()
                .forEach(c -> out.append(
                        switch (c) {
                            case '&' -> "&amp;";
                            case '<' -> "&lt;";
                            case '>' -> "&gt;";
                            case '"' -> "&quot;";
                            default -> c < ' ' || c > '~' ? "&#" + c + ";" : Character.toString(c);
                        }));
        return out.toString();
    }
}
