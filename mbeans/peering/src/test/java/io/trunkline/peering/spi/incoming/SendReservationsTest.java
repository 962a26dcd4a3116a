package io.trunkline.peering.spi.incoming;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.messaging.spi.runtime.MemoryBudget;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SendReservationsTest {
    private final ScheduledExecutorService lane = Executors.newSingleThreadScheduledExecutor();
    private final MemoryBudget memory = new MemoryBudget(800);
    private final SendReservations reservations =
            new SendReservations(memory, DelayedExecutor.on(lane), System::currentTimeMillis);
    private final CompletableFuture<Boolean> granted = new CompletableFuture<>();
    private final SendReservations.Account remote =
            reservations.new Account("q", false, () -> granted.complete(true), () -> {});

    @AfterEach
    void stop() {
        lane.shutdownNow();
    }

    /** The leader's own clients hold most of its budget, and their messages pass until the other one claims its share. */
    private void overtake() {
        memory.charge(700);
        remote.ask(300);
        await().until(() -> {
            var passed = new CompletableFuture<Boolean>();
            SendReservations.Account own = reservations.new Account("q", true, () -> passed.complete(true), () -> {});
            own.ask(10);
            passed.join();
            own.close();
            return memory.isSpent();
        });
        assertThat(granted).isNotDone();
    }

    @Test
    void theLeadersOwnClientsCannotKeepALargeMessageOutForEver() {
        overtake();
        memory.charge(-200);

        await().until(granted::isDone);
        assertThat(memory.usedBytes()).isEqualTo(800);
        remote.close();
        assertThat(memory.usedBytes()).isEqualTo(500);
    }

    @Test
    void aClaimThatFreesNothingEndsSoThatThoseClientsCanFinish() {
        overtake();

        await().until(() -> memory.usedBytes() == 700);
        assertThat(granted).isNotDone();
        memory.charge(-700);
        await().until(granted::isDone);
    }
}
