package io.trunkline.messaging.spi.selector;

import io.trunkline.messaging.spi.message.Message;
import java.util.List;

/** A JMS message selector. Any thread may use it. */
public final class Selector {
    /** The most characters in a selector. */
    public static final int MAX_LENGTH = 16_384;

    /** How deep brackets, signs and NOTs may lie in one another. */
    public static final int MAX_NESTING = 100;

    private final String text;
    private final SelectorTerm condition;
    private final List<SelectorName> names;

    private Selector(String text, SelectorTerm condition, List<SelectorName> names) {
        this.text = text;
        this.condition = condition;
        this.names = names;
    }

    /**
     * A blank text matches every message, as JMS takes it for no selector.
     *
     * @throws IllegalArgumentException if it is no selector, with a message for the client
     */
    public static Selector parse(String text) {
        if (text.length() > MAX_LENGTH) {
            throw new IllegalArgumentException(
                    "the selector has %d characters; shorten it to %d or fewer".formatted(text.length(), MAX_LENGTH));
        }
        if (text.isBlank()) {
            return new Selector(text, SelectorTerm.constant(true), List.of());
        }
        var parser = new SelectorParser(new SelectorTokens(text));
        SelectorTerm condition = parser.selector();
        return new Selector(text, condition, parser.names());
    }

    /** As the client wrote it. */
    public String text() {
        return text;
    }

    /** Never throws: what cannot be evaluated, or would take too long by {@link Selection}'s measure, does not match. */
    public boolean matches(Message message, int earlierDeliveries) {
        var selection = new Selection(names, message, earlierDeliveries);
        return Boolean.TRUE.equals(condition.valueIn(selection)) && !selection.isSpent();
    }
}
