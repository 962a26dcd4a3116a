package io.trunkline.mux.internal.config;

import io.trunkline.mux.internal.config.draft.XmlTag;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Masks in what JGroups says of a running stack the values that a dump of its file masks. */
public final class ProtocolSecrets {
    /** JGroups lists attributes as {@code name=value}, with a semicolon, a comma or a line end between them. */
    private static final Pattern NAME = Pattern.compile("(?<![\\w.])([\\w.]++)=");

    private static final Pattern VALUE_END = Pattern.compile("[;,] ?[\\w.]++=|\\)?$");

    private ProtocolSecrets() {}

    /** Takes the name of the attribute or operation that gave the text. */
    public static String mask(String name, String text) {
        return XmlTag.isSecret(name)
                ? XmlTag.masked(name, text)
                : Stream.of(text.split("\n", -1)).map(ProtocolSecrets::inLine).collect(Collectors.joining("\n"));
    }

    private static String inLine(String line) {
        var shown = new StringBuilder();
        Matcher name = NAME.matcher(line);
        Matcher end = VALUE_END.matcher(line);
        int done = 0;
        while (name.find(done)) {
            shown.append(line, done, name.end());
            done = name.end();
            if (XmlTag.isSecret(name.group(1)) && end.find(done)) {
                shown.append(XmlTag.masked(name.group(1), ""));
                done = end.start();
            }
        }
        return XmlTag.masked("", shown.append(line, done, line.length()).toString());
    }
}
