package io.trunkline.broker.internal.store;

import io.trunkline.broker.internal.store.subscription.ChannelSubscriptions;
import io.trunkline.broker.spi.model.LinkFigures;
import io.trunkline.broker.spi.model.Loss;
import io.trunkline.broker.spi.model.StoreFigures;
import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.broker.spi.model.StoreSettings.WhenFull;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Says in plain words why nothing is flowing through a store. */
final class StoreDiagnosis {
    private static final int MOST_LINKS_NAMED = 10;

    private final StoreParts store;
    private final StoreSettings settings;
    private final StoreFigures figures;
    private final List<String> findings = new ArrayList<>();

    private StoreDiagnosis(StoreParts store, StoreFigures figures) {
        this.store = store;
        settings = store.state.settings();
        this.figures = figures;
    }

    static String of(StoreParts store, StoreFigures figures) {
        var diagnosis = new StoreDiagnosis(store, figures);
        diagnosis.wayIn();
        diagnosis.wayOut();
        diagnosis.losses();
        return diagnosis.findings.isEmpty()
                ? "Nothing holds up " + store.state.label() + ": its consumers get events as they come."
                : String.join("\n", diagnosis.findings);
    }

    private void wayIn() {
        Optional.ofNullable(store.commits.doubt())
                .or(() -> store.commits.diskProblem().filter(unused -> store.state.mayWrite(true)))
                .ifPresent(problem -> findings.add("Events for the disk are rejected: " + problem));
        if (store.capacity.room() == 0
                || store.capacity.roomBytes() == 0
                || (settings.maxBytes() != 0 && figures.waiting() > 0)) {
            findings.add("It is full at " + store.capacity.bounds() + ", so "
                    + (settings.whenFull() != WhenFull.REJECT ? "publishers get no credit" : "new events are rejected")
                    + ". Consume or purge events, or raise that.");
        }
        if (store.memory.isShort() || store.memory.budget().isSpent()) {
            MemoryBudget memory = store.memory.budget();
            findings.add(
                    "Publishers get no credit, because messages take " + (memory.usedBytes() >> 20) + " of the node's "
                            + (memory.limitBytes() >> 20) + " MB for them, " + (figures.heapBytes() >> 20)
                            + " MB in this store. Consume or purge events, or give the node more heap.");
        }
        if (figures.publishers() == 0 && figures.depth() == 0) {
            findings.add("It is empty, and no publisher is attached to '" + settings.name() + "'.");
        }
    }

    private void wayOut() {
        if (figures.consumers().isEmpty()) {
            findings.add("No consumer is attached"
                    + (settings.keepsOnDemand() && figures.subscriptions() == 0
                            ? ", and without one it keeps no events."
                            : "; " + figures.depth() + (figures.depth() == 1 ? " event is" : " events are")
                                    + " stored."));
        }
        if (!settings.isQueue()
                && figures.depth() > 0
                && figures.delivered() == 0
                && !settings.keepsOnDemand()
                && !settings.keying().isKeyed()) {
            findings.add("A subscriber gets only new events, unless it asks for stored ones with '" + settings.name()
                    + "?after=0'.");
        }
        store.subscriptions
                .all()
                .filter(it -> it.consumers().isEmpty() && it.backlog() > 0)
                .sorted(Comparator.comparingLong(ChannelSubscriptions.Figures::backlog)
                        .reversed())
                .limit(MOST_LINKS_NAMED)
                .forEach(it -> findings.add(it.backlog() + " events wait for "
                        + it.settings().label() + ", which has no consumer. Consume them, or unsubscribe it."));
        List<LinkFigures> hindered = figures.consumers().stream()
                .filter(link -> !link.hindrance().isEmpty())
                .toList();
        hindered.stream()
                .limit(MOST_LINKS_NAMED)
                .forEach(link -> findings.add("Consumer " + link.client() + " " + link.hindrance() + "."));
        if (hindered.size() > MOST_LINKS_NAMED) {
            findings.add((hindered.size() - MOST_LINKS_NAMED) + " more consumers are held up.");
        }
        long held =
                figures.consumers().stream().mapToLong(LinkFigures::unsettled).sum();
        if (settings.isQueue() && hindered.isEmpty() && held > 0 && held >= figures.depth()) {
            findings.add("Its " + figures.depth() + " events are with consumers, which have not settled them.");
        }
    }

    private static String events(long count) {
        return count + (count == 1 ? " event" : " events");
    }

    private void losses() {
        for (Loss loss : Loss.values()) {
            long dropped = figures.dropped().getOrDefault(loss, 0L);
            long kept = figures.lost().getOrDefault(loss, dropped) - dropped;
            String ended = " ended unconsumed (" + StoreSettings.word(loss) + ")";
            if (kept > 0) {
                findings.add(events(kept)
                        + ended
                        + settings.effectiveDeadStore()
                                .map(name -> "; see '" + name + "'.")
                                .orElse("."));
            }
            if (dropped > 0 && figures.lost().containsKey(loss)) {
                findings.add(events(dropped) + ended + ", with no dead-letter queue to keep them.");
            }
        }
        if (store.deadEvents.isStuck()) {
            findings.add(figures.deadWaiting() + " dead letters stay here for now, because "
                    + store.deadEvents.obstacle() + ".");
        }
        if (!figures.damage().isEmpty()) {
            findings.add("Its " + figures.damage() + ".");
        }
        if (figures.overflows() > 0) {
            findings.add(figures.overflows() + " subscribers were closed for falling too far behind.");
        }
    }
}
