package io.trunkline.it.histories;

import io.trunkline.it.histories.Call.Outcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Checks that a stock which began empty was at no time oversold, and that what is left adds up. */
final class StockChecker {
    private record Change(long nanos, long items, Call call) {}

    private StockChecker() {}

    static List<String> check(List<Call> calls, long left) {
        // Supply counts from its earliest moment and a sale from its latest, so a shortage is certain.
        List<Change> changes = new ArrayList<>();
        long unknownSupply = 0;
        long unknownDemand = 0;
        for (Call call : calls) {
            long items = Long.parseLong(call.argument(0));
            long unknown = call.outcome() == Outcome.UNKNOWN ? items : 0;
            if (call.operation().equals("reserve")) {
                unknownDemand += unknown;
                if (call.result().equals("true")) {
                    changes.add(new Change(call.endNanos(), -items, call));
                }
            } else if (call.outcome() != Outcome.REFUSED) {
                unknownSupply += unknown;
                changes.add(new Change(call.startNanos(), items, call));
            }
        }
        changes.sort(Comparator.comparingLong(Change::nanos));
        long most = 0;
        for (Change change : changes) {
            most += change.items();
            if (most < 0) {
                return List.of("the stock is oversold by %d at %s".formatted(-most, change.call()));
            }
        }
        long least = Math.max(0, most - unknownSupply - unknownDemand);
        return left >= least && left <= most
                ? List.of()
                : List.of("the stock has %d left, but the calls leave %d to %d".formatted(left, least, most));
    }
}
