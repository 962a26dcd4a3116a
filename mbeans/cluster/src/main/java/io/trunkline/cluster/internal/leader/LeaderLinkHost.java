package io.trunkline.cluster.internal.leader;

import io.trunkline.broker.spi.catalog.JournalCatalog;
import io.trunkline.cluster.internal.failover.CommitOutcomeLog;
import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import io.trunkline.messaging.spi.transaction.Transaction;
import io.trunkline.peering.spi.frame.LinkFrame;
import io.trunkline.peering.spi.incoming.LinkHost;
import io.trunkline.peering.spi.link.LinkHandle;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Attaches the gateways' links to the clustered stores, and commits their transactions so that the next leader knows of them. */
record LeaderLinkHost(JournalCatalog catalog, CommitOutcomeLog outcomes, BooleanSupplier deposed) implements LinkHost {
    @Override
    public void attach(LinkFrame.Open open, Client client, LinkHandle handle) {
        Attach request = open.request();
        Optional<JournalCatalog.Found> store = catalog.find(request.address());
        if (open.storeKey() != 0
                && store.filter(it -> it.key() == open.storeKey()).isEmpty()) {
            client.closed(LinkError.deleted("'" + request.address() + "' was deleted"));
        } else {
            store.map(JournalCatalog.Found::destination)
                    .orElse(catalog.firstUse(open.mayCreate()))
                    .attach(request, client);
        }
    }

    @Override
    public long storeKey(String address) {
        return catalog.find(address).map(JournalCatalog.Found::key).orElse(-1L);
    }

    @Override
    public Transaction begin() {
        return catalog.begin();
    }

    @Override
    public CompletableFuture<WriteOutcome> commit(long number, @Nullable Transaction work) {
        return outcomes.commit(number, work);
    }

    @Override
    public void forget(long transaction) {
        outcomes.forget(transaction);
    }

    @Override
    public String transactionMemoryAdvice() {
        return "the leader's memory at present; commit more often, or give the voters a larger heap";
    }

    @Override
    public boolean isOver() {
        return deposed.getAsBoolean();
    }
}
