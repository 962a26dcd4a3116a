package io.trunkline.it.histories;

import java.util.List;

/**
 * One call of an application, with times of the machine's monotonic clock.
 *
 * @param object its kind, and after a slash its name if there are several
 * @param endNanos the largest long if the outcome is unknown, since the call may then take effect at any later time
 * @param result as text; empty unless it was accepted
 */
public record Call(
        String process,
        String object,
        String operation,
        List<String> arguments,
        long startNanos,
        long endNanos,
        Outcome outcome,
        String result) {

    public enum Outcome {
        ACCEPTED,
        REFUSED,
        UNKNOWN
    }

    public String kind() {
        return object.split("/")[0];
    }

    public boolean isRead() {
        return operation.equals("get");
    }

    public boolean isAccepted() {
        return outcome == Outcome.ACCEPTED;
    }

    String argument(int index) {
        return arguments.get(index);
    }

    Call answered(long nanos, Outcome answer, String value) {
        return new Call(process, object, operation, arguments, startNanos, nanos, answer, value);
    }
}
