package io.trunkline.broker.internal.format;

import io.trunkline.journal.spi.DamagedJournalException;
import io.trunkline.journal.spi.Journal;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * An entry's body as it was read back.
 *
 * @param bytes null if the entry has been removed, or is damaged
 * @param damage the journal's account of a record that is damaged
 */
@SuppressWarnings("ArrayRecordComponent") // It is passed on, and never compared.
public record StoredBody(byte @Nullable [] bytes, @Nullable String damage) {
    /** One damaged record fails a whole read, so the entries are then read one by one. A leader that has other voters hands over instead. */
    public static CompletableFuture<List<StoredBody>> read(Journal journal, long space, long[] ids) {
        if (ids.length == 0) {
            return CompletableFuture.completedFuture(List.of());
        }
        return readSound(journal, space, ids).exceptionallyCompose(failure -> {
            Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
            if (!(cause instanceof DamagedJournalException damaged)) {
                return CompletableFuture.failedFuture(failure);
            }
            if (ids.length == 1) {
                return CompletableFuture.completedFuture(
                        List.of(new StoredBody(null, String.valueOf(damaged.getMessage()))));
            }
            List<CompletableFuture<List<StoredBody>>> each = Arrays.stream(ids)
                    .mapToObj(id -> read(journal, space, new long[] {id}))
                    .toList();
            return CompletableFuture.allOf(each.toArray(CompletableFuture<?>[]::new))
                    .thenApply(unused ->
                            each.stream().map(one -> one.join().get(0)).toList());
        });
    }

    private static CompletableFuture<List<StoredBody>> readSound(Journal journal, long space, long[] ids) {
        return journal.read(space, ids).thenApply(bodies -> bodies.stream()
                .map(it -> new StoredBody(it.orElse(null), null))
                .toList());
    }
}
