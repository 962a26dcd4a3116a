package io.trunkline.messaging.spi.selector;

import static java.util.Objects.requireNonNull;

import io.trunkline.messaging.spi.selector.SelectorTerm.Comparison;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The grammar of selectors. That of artemis-selector is not JMS's: it reads {@code NOT a = 2} as {@code (NOT a) = 2},
 * and its terms find two absent properties equal and an int never greater than a byte.
 */
final class SelectorParser {
    private enum Type {
        CONDITION,
        NUMBER,
        STRING,
        /** Known only from the message. */
        PROPERTY
    }

    private record Typed(Type type, SelectorTerm term) {}

    private final SelectorTokens tokens;
    private final Map<String, Integer> slots = new LinkedHashMap<>();
    private int depth;

    SelectorParser(SelectorTokens tokens) {
        this.tokens = tokens;
    }

    SelectorTerm selector() {
        Typed whole = or();
        if (!tokens.atEnd()) {
            throw tokens.expected("AND, OR or its end");
        }
        return as(Type.CONDITION, whole);
    }

    /** In the order of the numbers by which terms ask for them. */
    List<SelectorName> names() {
        return slots.keySet().stream().map(SelectorName::of).toList();
    }

    private Typed or() {
        return joined("OR", this::and, SelectorTerm::any);
    }

    private Typed and() {
        return joined("AND", this::not, SelectorTerm::all);
    }

    private Typed joined(String word, Supplier<Typed> operand, Function<List<SelectorTerm>, SelectorTerm> join) {
        Typed first = operand.get();
        if (!tokens.take(word)) {
            return first;
        }
        List<SelectorTerm> terms = new ArrayList<>(List.of(as(Type.CONDITION, first)));
        do {
            terms.add(as(Type.CONDITION, operand.get()));
        } while (tokens.take(word));
        return new Typed(Type.CONDITION, join.apply(terms));
    }

    private Typed not() {
        if (tokens.take("NOT")) {
            return new Typed(Type.CONDITION, SelectorTerm.not(as(Type.CONDITION, nested(this::not))));
        }
        Typed left = sum();
        SelectorTerm test = test(left);
        return test == null ? left : new Typed(Type.CONDITION, test);
    }

    private @Nullable SelectorTerm test(Typed left) {
        for (Comparison comparison : Comparison.values()) {
            if (tokens.take(comparison.symbol)) {
                return compared(left, comparison, sum());
            }
        }
        if (tokens.take("IS")) {
            boolean negated = tokens.take("NOT");
            tokens.expect("NULL");
            return selection -> (left.term().valueIn(selection) == null) != negated;
        }
        boolean negated = tokens.take("NOT");
        if (tokens.take("BETWEEN")) {
            return between(left, negated);
        }
        if (tokens.take("IN")) {
            return SelectorTerm.in(as(Type.STRING, left), choices(), negated);
        }
        if (tokens.take("LIKE")) {
            return SelectorTerm.like(as(Type.STRING, left), pattern(), negated);
        }
        if (negated) {
            throw tokens.expected("BETWEEN, IN or LIKE");
        }
        return null;
    }

    private SelectorTerm compared(Typed left, Comparison comparison, Typed right) {
        return comparison.orders()
                ? SelectorTerm.compared(as(Type.NUMBER, left), comparison, as(Type.NUMBER, right))
                : SelectorTerm.compared(left.term(), comparison, right.term());
    }

    private SelectorTerm between(Typed value, boolean negated) {
        SelectorTerm low = compared(value, negated ? Comparison.LESS : Comparison.AT_LEAST, sum());
        tokens.expect("AND");
        SelectorTerm high = compared(value, negated ? Comparison.GREATER : Comparison.AT_MOST, sum());
        return negated ? SelectorTerm.any(List.of(low, high)) : SelectorTerm.all(List.of(low, high));
    }

    private Set<String> choices() {
        Set<String> choices = new HashSet<>();
        tokens.expect("(");
        do {
            choices.add(string());
        } while (tokens.take(","));
        tokens.expect(")");
        return choices;
    }

    private LikePattern pattern() {
        String pattern = string();
        if (!tokens.take("ESCAPE")) {
            return new LikePattern(pattern, LikePattern.NO_ESCAPE);
        }
        String escape = string();
        if (escape.codePointCount(0, escape.length()) != 1) {
            throw tokens.refusal("an ESCAPE is one character");
        }
        return new LikePattern(pattern, escape.codePointAt(0));
    }

    private String string() {
        String string = tokens.takeString();
        if (string == null) {
            throw tokens.expected("a string in single quotes");
        }
        return string;
    }

    private Typed sum() {
        return calculated(List.of("+", "-"), this::product);
    }

    private Typed product() {
        return calculated(List.of("*", "/", "%"), this::signed);
    }

    private Typed calculated(List<String> allowed, Supplier<Typed> operand) {
        Typed first = operand.get();
        var operators = new StringBuilder();
        List<SelectorTerm> operands = new ArrayList<>();
        for (String operator = takeOneOf(allowed); operator != null; operator = takeOneOf(allowed)) {
            operators.append(operator);
            operands.add(as(Type.NUMBER, operand.get()));
        }
        return operands.isEmpty()
                ? first
                : new Typed(
                        Type.NUMBER, SelectorTerm.calculated(as(Type.NUMBER, first), operators.toString(), operands));
    }

    private @Nullable String takeOneOf(List<String> words) {
        for (String word : words) {
            if (tokens.take(word)) {
                return word;
            }
        }
        return null;
    }

    private Typed signed() {
        String sign = takeOneOf(List.of("+", "-"));
        Number number = tokens.takeNumber("-".equals(sign) ? "-" : "");
        if (number != null) {
            return new Typed(Type.NUMBER, SelectorTerm.constant(number));
        }
        if (sign == null) {
            return primary();
        }
        SelectorTerm operand = as(Type.NUMBER, nested(this::signed));
        return new Typed(Type.NUMBER, SelectorTerm.calculated(SelectorTerm.constant(0L), sign, List.of(operand)));
    }

    private Typed primary() {
        if (tokens.take("(")) {
            Typed inner = nested(this::or);
            tokens.expect(")");
            return inner;
        }
        if (takeOneOf(List.of("XPATH", "XQUERY")) != null) {
            throw tokens.refusal("XPATH and XQUERY are not supported; select on a property");
        }
        String truth = takeOneOf(List.of("TRUE", "FALSE"));
        if (truth != null) {
            return new Typed(Type.CONDITION, SelectorTerm.constant(truth.equals("TRUE")));
        }
        String string = tokens.takeString();
        if (string != null) {
            return new Typed(Type.STRING, SelectorTerm.constant(string));
        }
        String name = tokens.takeName();
        if (name == null) {
            throw tokens.expected("a name or a value");
        }
        slots.putIfAbsent(name, slots.size());
        int slot = requireNonNull(slots.get(name));
        return new Typed(Type.PROPERTY, selection -> selection.valueOf(slot));
    }

    private Typed nested(Supplier<Typed> inner) {
        if (++depth > Selector.MAX_NESTING) {
            throw tokens.refusal("it is nested more than " + Selector.MAX_NESTING + " deep; use fewer brackets");
        }
        Typed typed = inner.get();
        depth--;
        return typed;
    }

    private SelectorTerm as(Type wanted, Typed typed) {
        if (typed.type() != wanted && typed.type() != Type.PROPERTY) {
            throw tokens.refusal("a %s stands where a %s belongs"
                    .formatted(typed.type(), wanted)
                    .toLowerCase(Locale.ROOT));
        }
        return typed.term();
    }
}
