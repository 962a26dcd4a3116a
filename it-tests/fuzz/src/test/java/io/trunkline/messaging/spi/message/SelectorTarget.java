package io.trunkline.messaging.spi.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.fuzz.Target;
import io.trunkline.messaging.spi.selector.Selector;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** JMS selectors. One that parses can be evaluated, and never holds together with its negation. */
public final class SelectorTarget implements Target {
    private static final Message MESSAGE = MessageContent.encode(
            null, Map.of("i", Integer.MIN_VALUE, "d", 0.5, "s", "a%b_c", "yes", true), true, 1_000);

    @Override
    public List<byte[]> seeds() {
        return Target.texts(
                "i BETWEEN -0x10 AND 017L OR NOT (d * 2.5e1 / -i % 3 >= .1f)",
                "s LIKE 'a!%%' ESCAPE '!' AND s NOT IN ('it''s', 'b') AND \"a b\" IS NOT NULL",
                "JMSPriority <> 4 OR JMSDeliveryMode = 'PERSISTENT' OR yes = TRUE");
    }

    @Override
    public boolean accepts(byte[] input, Path scratch) {
        String text = new String(input, UTF_8);
        Optional<Boolean> holds = evaluate(text);
        if (holds.orElse(false)) {
            Target.check(!evaluate("NOT (" + text + ")").orElse(false), "a selector and its negation differ");
        }
        return holds.isPresent();
    }

    /** Jazzer's hooks copy both sides of each comparison with a keyword. */
    @Override
    public long allowedBytes(int inputBytes) {
        return (4 << 20) + 16_384L * inputBytes;
    }

    private static Optional<Boolean> evaluate(String text) {
        Selector selector;
        try {
            selector = Selector.parse(text);
        } catch (IllegalArgumentException refused) {
            Target.check(refused.getClass() == IllegalArgumentException.class, "a refusal is our own: " + refused);
            return Optional.empty();
        }
        return Optional.of(selector.matches(MESSAGE, 0));
    }
}
