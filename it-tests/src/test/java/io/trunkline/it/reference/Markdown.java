package io.trunkline.it.reference;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Builds a page block by block. */
final class Markdown {
    private static final String QUOTED = "(?<!\\w)'([^\\s'`|][^'`|]*)'(?!\\w)";
    private static final String OPTION = "(?<![\\w-])(--[a-z]+(?:-[a-z]+)*|-D[a-z]+(?:\\.[a-z]+)+)";
    private static final String MARKUP = "[\\\\`*<|\\[$]|(?<!\\w)_|_(?!\\w)";
    private static final Pattern SPECIAL = Pattern.compile(QUOTED + "|" + OPTION + "|" + MARKUP);

    private final StringBuilder page = new StringBuilder();

    Markdown block(String text) {
        page.append(page.isEmpty() ? "" : "\n").append(text.strip()).append('\n');
        return this;
    }

    Markdown lines(List<String> lines) {
        return lines.isEmpty() ? this : block(String.join("\n", lines));
    }

    Markdown table(String header, List<String> rows) {
        String rule = "|---".repeat(header.split("\\|", -1).length) + "|";
        return rows.isEmpty() ? this : block("| " + header + " |\n" + rule + "\n" + String.join("\n", rows));
    }

    static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |";
    }

    /** Makes plain text safe for a paragraph or a table's cell, and sets options and quoted words as code. */
    static String text(String plain) {
        return SPECIAL.matcher(plain.strip().replaceAll("\\s+", " "))
                .replaceAll(match -> match.group(1) != null ? "`$1`" : match.group(2) != null ? "`$2`" : "\\\\$0");
    }

    static String sentence(String plain) {
        return text(plain) + (plain.strip().endsWith(".") ? "" : ".");
    }

    /** The anchor that GitHub gives a heading. */
    static String anchor(String heading) {
        return "#"
                + heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^a-z0-9_ -]", "")
                        .replace(' ', '-');
    }

    @Override
    public String toString() {
        return page.toString();
    }
}
