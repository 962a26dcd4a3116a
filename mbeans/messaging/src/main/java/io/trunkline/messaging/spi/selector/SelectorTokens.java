package io.trunkline.messaging.spi.selector;

import java.io.StringReader;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.activemq.artemis.selector.strict.SimpleCharStream;
import org.apache.activemq.artemis.selector.strict.StrictParserConstants;
import org.apache.activemq.artemis.selector.strict.StrictParserTokenManager;
import org.apache.activemq.artemis.selector.strict.Token;
import org.apache.activemq.artemis.selector.strict.TokenMgrError;
import org.jspecify.annotations.Nullable;

/** A selector's words, as artemis-selector's lexer finds them, plus the identifiers and numbers of Java that it lacks. */
final class SelectorTokens {
    /** The lexer's identifiers are ASCII, so other characters pass through it as a dollar and four digits. */
    private static final Pattern UNSAFE = Pattern.compile("[$[^\\p{ASCII}]]");

    private static final Pattern DISGUISED = Pattern.compile("\\$(\\p{XDigit}{4})");
    private static final int MOST_QUOTED = 40;

    private final StrictParserTokenManager lexer;
    private Token current = new Token(StrictParserConstants.EOF, "");
    private String previous = "";

    SelectorTokens(String text) {
        String ascii = UNSAFE.matcher(text).replaceAll(found -> found.group()
                .chars()
                .mapToObj(unit -> "\\$" + HexFormat.of().toHexDigits((char) unit))
                .collect(Collectors.joining()));
        lexer = new StrictParserTokenManager(new SimpleCharStream(new StringReader(ascii)));
        advance();
    }

    private String advance() {
        previous = image();
        try {
            current = lexer.getNextToken();
        } catch (TokenMgrError e) {
            throw new IllegalArgumentException("the selector has an unclosed quote or a stray character " + place(), e);
        }
        return previous;
    }

    private String image() {
        return DISGUISED
                .matcher(current.image)
                .replaceAll(
                        found -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(found.group(1), 16))));
    }

    boolean atEnd() {
        return current.kind == StrictParserConstants.EOF;
    }

    /** Steps over a keyword or an operator, if it comes next. */
    boolean take(String word) {
        boolean found = current.image.equalsIgnoreCase(word);
        if (found) {
            advance();
        }
        return found;
    }

    void expect(String word) {
        if (!take(word)) {
            throw expected(word);
        }
    }

    @Nullable
    String takeString() {
        return current.kind == StrictParserConstants.STRING_LITERAL ? unquoted(advance()) : null;
    }

    /** In double quotes, a name may have any characters. */
    @Nullable
    String takeName() {
        if (current.image.startsWith("\"")) {
            return unquoted(advance());
        }
        boolean isName = current.kind == StrictParserConstants.ID
                && Character.isJavaIdentifierStart(image().codePointAt(0))
                && image().codePoints().allMatch(Character::isJavaIdentifierPart);
        return isName ? advance() : null;
    }

    private static String unquoted(String image) {
        String quote = image.substring(0, 1);
        return image.substring(1, image.length() - 1).replace(quote + quote, quote);
    }

    /** @param sign empty or a minus, without which the least long would be out of range */
    @Nullable
    Number takeNumber(String sign) {
        Token number = current;
        boolean exact = number.kind == StrictParserConstants.DECIMAL_LITERAL
                || number.kind == StrictParserConstants.HEX_LITERAL
                || number.kind == StrictParserConstants.OCTAL_LITERAL;
        if (!exact && number.kind != StrictParserConstants.FLOATING_POINT_LITERAL) {
            return null;
        }
        String digits = sign + advance();
        boolean joined = current.beginLine == number.endLine && current.beginColumn == number.endColumn + 1;
        try {
            if (joined && take("F")) {
                return Float.valueOf(digits);
            }
            if ((joined && take("D")) || !exact) {
                return Double.valueOf(digits);
            }
            if (joined) {
                take("L");
            }
            return Long.decode(digits.replaceFirst("[lL]$", ""));
        } catch (NumberFormatException e) {
            throw new IllegalArgumentException("the selector's number " + quoted(digits) + " is no long or double", e);
        }
    }

    IllegalArgumentException expected(String wanted) {
        return new IllegalArgumentException("the selector needs %s %s, but %s"
                .formatted(wanted, place(), atEnd() ? "ends there" : "has " + quoted(image())));
    }

    IllegalArgumentException refusal(String problem) {
        return new IllegalArgumentException("the selector is invalid " + place() + ": " + problem);
    }

    private String place() {
        return previous.isEmpty() ? "at its start" : "after " + quoted(previous);
    }

    private static String quoted(String word) {
        String shown = word.length() > MOST_QUOTED ? word.substring(0, MOST_QUOTED) + "..." : word;
        return '"' + shown.replaceAll("\\p{Cc}", " ") + '"';
    }
}
