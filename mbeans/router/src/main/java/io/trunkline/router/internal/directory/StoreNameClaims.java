package io.trunkline.router.internal.directory;

import io.trunkline.messaging.spi.address.StoreDirectory.Owner;
import io.trunkline.router.internal.batch.BatchedPart;
import io.trunkline.router.internal.batch.FlushQueue;
import io.trunkline.router.internal.wire.RecordType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * The lookups and claims that wait for other nodes.
 *
 * <p>A node claims a name only if it knows of no other holder or claimant, and decides once every member has seen its
 * claim. A rival's claim was sent before that rival saw this one, so it has arrived by then. Each of two rivals therefore
 * knows of the other, and the one with the lower name wins.
 */
public final class StoreNameClaims extends BatchedPart {
    private record Lookup(List<String> stores, boolean claims, CompletableFuture<Optional<Owner>> answer) {}

    private record Claim(long serial, List<String> stores, List<CompletableFuture<Optional<Owner>>> answers) {}

    private final String self;
    private final StoreNameDirectory names;
    private long lastSerial;
    private List<Lookup> lookups = new ArrayList<>();

    /** By the name that is claimed, oldest first. */
    private final Map<String, Claim> open = new LinkedHashMap<>();

    StoreNameClaims(String self, StoreNameDirectory names, FlushQueue flushes) {
        super(flushes);
        this.self = self;
        this.names = names;
    }

    /** With {@code claims}, this node takes the first name if no other has any of them. */
    public void lookUp(List<String> stores, boolean claims, CompletableFuture<Optional<Owner>> answer) {
        var lookup = new Lookup(stores, claims, answer);
        if (names.ownerOf(stores).filter(Owner::reachable).isPresent()) {
            answer(lookup);
        } else {
            lookups.add(lookup);
        }
        touch();
    }

    private void answer(Lookup lookup) {
        String store = lookup.stores().get(0);
        Claim earlier = open.get(store);
        Optional<Owner> owner = names.ownerOf(lookup.stores());
        if (!lookup.claims()) {
            lookup.answer().complete(owner);
        } else if (earlier != null) {
            earlier.answers().add(lookup.answer());
        } else if (names.table.own().contains(store)) {
            lookup.answer().complete(Optional.empty());
        } else if (owner.isPresent()) {
            lookup.answer().complete(owner);
        } else {
            var claim = new Claim(++lastSerial, lookup.stores(), new ArrayList<>(List.of(lookup.answer())));
            open.put(store, claim);
            names.openSessions().forEach(session -> session.sendClaim(claim.serial(), store));
        }
    }

    void repeatTo(StoreNameSession session) {
        open.forEach((store, claim) -> session.sendClaim(claim.serial(), store));
    }

    @Override
    protected void flush() {
        if ((lookups.isEmpty() && open.isEmpty()) || !names.hasMetAll()) {
            return;
        }
        List<Lookup> due = lookups;
        lookups = new ArrayList<>();
        due.forEach(this::answer);
        while (!open.isEmpty()) {
            Claim oldest = open.values().iterator().next();
            if (!names.openSessions().allMatch(session -> session.hasAcknowledged(oldest.serial()))) {
                return;
            }
            decide(oldest);
        }
    }

    private void decide(Claim claim) {
        String store = claim.stores().get(0);
        open.remove(store);
        Optional<Owner> owner = names.table.own().contains(store)
                ? Optional.empty()
                : names.ownerOf(claim.stores(), rival -> rival.compareTo(self) < 0);
        if (owner.isEmpty()) {
            names.hold(store);
        } else {
            withdraw(store);
        }
        claim.answers().forEach(answer -> answer.complete(owner));
    }

    private void withdraw(String store) {
        if (!names.table.own().contains(store)) {
            names.openSessions().forEach(session -> session.send(RecordType.RELEASE, store));
        }
    }

    void failAll() {
        var stopping = new IllegalStateException("the broker is stopping");
        lookups.forEach(lookup -> lookup.answer().completeExceptionally(stopping));
        lookups.clear();
        open.forEach((store, claim) -> {
            withdraw(store);
            claim.answers().forEach(answer -> answer.completeExceptionally(stopping));
        });
        open.clear();
    }
}
