package io.trunkline.amqp.internal.transaction;

import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.WriteOutcome;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;

/**
 * What a transaction sends to temporary stores of other nodes. Those can take no part in its commit, and need not: they
 * keep nothing across a crash, and may be deleted at any moment.
 */
public final class HeldMessages {
    private static final Pattern TEMPORARY = Pattern.compile(AddressSpace.DYNAMIC_PREFIX + "0/[^/]+/temp\\.");

    /** Sends messages to one address. The result says what is missing there, if anything is. */
    public interface Sender {
        CompletableFuture<Optional<String>> send(String address, ArrayDeque<Message> messages);
    }

    private final Map<String, ArrayDeque<Message>> byAddress = new LinkedHashMap<>();
    private final Sender sender;

    HeldMessages(Sender sender) {
        this.sender = sender;
    }

    static boolean canHoldFor(String address) {
        return TEMPORARY.matcher(address).lookingAt();
    }

    void add(String address, Message message) {
        byAddress.computeIfAbsent(address, unused -> new ArrayDeque<>()).add(message);
    }

    boolean isEmpty() {
        return byAddress.isEmpty();
    }

    void drop() {
        byAddress.clear();
    }

    /**
     * Uses links of its own, since the client may have closed its producers. Completes when none is on its way, with the
     * outcome of the whole transaction. One that has taken effect only in part is neither accepted nor refused.
     */
    CompletableFuture<WriteOutcome> send() {
        var sent = byAddress.entrySet().stream()
                .map(held -> sender.send(held.getKey(), held.getValue()))
                .toList();
        drop();
        return CompletableFuture.allOf(sent.toArray(CompletableFuture<?>[]::new))
                .thenApply(unused -> sent.stream()
                        .flatMap(missing -> missing.join().stream())
                        .findFirst()
                        .map(missing -> WriteOutcome.unknown("the transaction is committed, but " + missing))
                        .orElse(WriteOutcome.ACCEPTED));
    }
}
