package io.trunkline.it.histories;

/** What a counter, or one key of a map, does when it has one caller. Values are text, and "null" stands for none. */
final class Register {
    /** The value after a call, and what the call returns. */
    record Effect(String value, String result) {}

    private Register() {}

    static String initialValue(String kind) {
        return kind.equals("counter") ? "0" : "null";
    }

    static Effect apply(String value, Call call) {
        return switch (call.operation()) {
            case "get" -> new Effect(value, value);
            case "set" -> new Effect(call.argument(0), "null");
            case "put" -> new Effect(call.argument(0), value);
            case "cas" ->
                value.equals(call.argument(0)) ? new Effect(call.argument(1), "true") : new Effect(value, "false");
            case "add" -> {
                String sum = Long.toString(Long.parseLong(value) + Long.parseLong(call.argument(0)));
                yield new Effect(sum, sum);
            }
            default -> throw new IllegalArgumentException("a register has no such operation: " + call);
        };
    }
}
