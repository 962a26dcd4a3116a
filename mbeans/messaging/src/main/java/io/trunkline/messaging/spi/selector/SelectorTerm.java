package io.trunkline.messaging.spi.selector;

import io.trunkline.messaging.spi.message.AmqpValues;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A part of a selector, with the meaning that Jakarta Messaging 3.1 gives it in 3.8.1. Null stands for unknown. */
@FunctionalInterface
interface SelectorTerm {
    @Nullable
    Object valueIn(Selection selection);

    static SelectorTerm constant(Object value) {
        return selection -> value;
    }

    static SelectorTerm not(SelectorTerm term) {
        return selection -> term.valueIn(selection) instanceof Boolean value ? !value : null;
    }

    static SelectorTerm all(List<SelectorTerm> terms) {
        return decidedBy(false, terms);
    }

    static SelectorTerm any(List<SelectorTerm> terms) {
        return decidedBy(true, terms);
    }

    private static SelectorTerm decidedBy(boolean decisive, List<SelectorTerm> terms) {
        return selection -> {
            boolean unknown = false;
            for (SelectorTerm term : terms) {
                if (!(term.valueIn(selection) instanceof Boolean value)) {
                    unknown = true;
                } else if (value == decisive) {
                    return decisive;
                }
            }
            return unknown ? null : !decisive;
        };
    }

    static SelectorTerm in(SelectorTerm term, Set<String> choices, boolean negated) {
        return selection -> {
            Object value = term.valueIn(selection);
            return value == null ? null : value instanceof String text && choices.contains(text) != negated;
        };
    }

    static SelectorTerm like(SelectorTerm term, LikePattern pattern, boolean negated) {
        return selection -> {
            Object value = term.valueIn(selection);
            return value == null ? null : value instanceof String text && pattern.matches(text, selection) != negated;
        };
    }

    static SelectorTerm compared(SelectorTerm left, Comparison comparison, SelectorTerm right) {
        return selection -> {
            Object a = left.valueIn(selection);
            Object b = right.valueIn(selection);
            if (a == null || b == null) {
                return null;
            }
            if (a instanceof Number x && b instanceof Number y) {
                return comparison.holds(x, y);
            }
            boolean alike = a instanceof String text
                    ? b instanceof String other && selection.spend(Math.min(text.length(), other.length()))
                    : a instanceof Boolean && b instanceof Boolean;
            return alike && !comparison.orders() && a.equals(b) == (comparison == Comparison.EQUAL);
        };
    }

    /** Works from left to right in a loop, so that a long sum needs no stack. Each operator precedes its operand. */
    static SelectorTerm calculated(SelectorTerm first, String operators, List<SelectorTerm> operands) {
        return selection -> {
            Object result = first.valueIn(selection);
            for (int i = 0; i < operands.size(); i++) {
                Object operand = operands.get(i).valueIn(selection);
                if (result == null || operand == null) {
                    return null;
                }
                result = result instanceof Number a && operand instanceof Number b
                        ? calculate(a, operators.charAt(i), b)
                        : AmqpValues.OTHER;
            }
            return result;
        };
    }

    private static @Nullable Object calculate(Number a, char operator, Number b) {
        if (a instanceof Double || b instanceof Double) {
            return calculate(a.doubleValue(), operator, b.doubleValue());
        }
        if (a instanceof Float || b instanceof Float) {
            return (float) calculate(a.floatValue(), operator, b.floatValue());
        }
        long x = a.longValue();
        long y = b.longValue();
        return switch (operator) {
            case '+' -> x + y;
            case '-' -> x - y;
            case '*' -> x * y;
            default -> y == 0 ? null : operator == '/' ? x / y : x % y;
        };
    }

    private static double calculate(double x, char operator, double y) {
        return switch (operator) {
            case '+' -> x + y;
            case '-' -> x - y;
            case '*' -> x * y;
            case '/' -> x / y;
            default -> x % y;
        };
    }

    /** Numbers are compared after Java's numeric promotion. */
    enum Comparison {
        EQUAL("="),
        UNEQUAL("<>"),
        LESS("<"),
        AT_MOST("<="),
        GREATER(">"),
        AT_LEAST(">=");

        final String symbol;

        Comparison(String symbol) {
            this.symbol = symbol;
        }

        boolean orders() {
            return this != EQUAL && this != UNEQUAL;
        }

        boolean holds(Number a, Number b) {
            if (a instanceof Double || b instanceof Double) {
                return holds(a.doubleValue(), b.doubleValue());
            }
            if (a instanceof Float || b instanceof Float) {
                return holds(a.floatValue(), b.floatValue());
            }
            return holds(Long.compare(a.longValue(), b.longValue()), 0);
        }

        private boolean holds(double a, double b) {
            return switch (this) {
                case EQUAL -> a == b;
                case UNEQUAL -> a != b;
                case LESS -> a < b;
                case AT_MOST -> a <= b;
                case GREATER -> a > b;
                case AT_LEAST -> a >= b;
            };
        }
    }
}
