package io.trunkline.base.spi.xml;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** The text of a document or entity. SAX tells only where a start tag ends; this finds where its parts begin. */
final class SourceText {
    /** An attribute as written, before entities are replaced. */
    record RawAttribute(String value, int line) {}

    record StartTag(int line, Map<String, RawAttribute> attributes) {}

    private static final Pattern ATTRIBUTE = Pattern.compile("\\s++([^\\s=<>]++)\\s*+=\\s*+(\"[^\"]*+\"|'[^']*+')");

    private static final Pattern CDATA_OR_COMMENT =
            Pattern.compile("(?s)<!\\[CDATA\\[.*?(?:]]>|\\z)|<!--.*?(?:(-->)|\\z)");

    private final String text;
    private final int firstLine;
    private final int[] lineStarts;

    SourceText(String text, int firstLine) {
        this.text = text;
        this.firstLine = firstLine;
        this.lineStarts = IntStream.rangeClosed(0, text.length())
                .filter(offset -> offset == 0 || text.charAt(offset - 1) == '\n')
                .toArray();
    }

    static int lineBreaks(String text) {
        return (int) text.chars().filter(c -> c == '\n').count();
    }

    /** Replaces each comment by its line breaks. */
    static String withoutComments(String text) {
        return CDATA_OR_COMMENT
                .matcher(text)
                .replaceAll(match -> match.group(1) == null ? "$0" : "\n".repeat(lineBreaks(match.group())));
    }

    /** Converts a line number within this text to one within the file. */
    int fileLine(int line) {
        return firstLine + Math.max(line, 1) - 1;
    }

    StartTag tagEndingAt(String name, int line, int column) {
        int end = lineStarts[Math.max(1, Math.min(line, lineStarts.length)) - 1] + column - 1;
        // No '<' can stand inside a tag, and the shortest tag has three characters.
        int start = text.lastIndexOf('<', end - 3);
        if (start < 0 || !text.startsWith(name, start + 1)) {
            return new StartTag(fileLine(line), Map.of());
        }
        Map<String, RawAttribute> attributes = new HashMap<>();
        Matcher attribute = ATTRIBUTE.matcher(text).region(start + 1 + name.length(), text.length());
        while (attribute.lookingAt()) {
            attributes.put(attribute.group(1), new RawAttribute(attribute.group(2), lineAt(attribute.start(1))));
            attribute.region(attribute.end(), text.length());
        }
        return new StartTag(lineAt(start), attributes);
    }

    private int lineAt(int offset) {
        int index = Arrays.binarySearch(lineStarts, offset);
        return firstLine + (index >= 0 ? index : -index - 2);
    }
}
