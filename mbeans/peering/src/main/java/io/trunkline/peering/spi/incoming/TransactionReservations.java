package io.trunkline.peering.spi.incoming;

import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.messaging.spi.runtime.MemoryBudget;
import io.trunkline.peering.spi.link.HeapFootprint;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * This node's memory for the messages of other nodes' open transactions. These cannot wait for each other, as each keeps what it has
 * until it ends. So they share 3/8 of the budget as a listener's do: each may hold twice what it leaves free.
 */
final class TransactionReservations {
    private final MemoryBudget memory;

    private long freeBytes;

    TransactionReservations(MemoryBudget memory) {
        this.memory = memory;
        long quarter = memory.limitBytes() / 4;
        freeBytes = quarter + (quarter + 1) / 2;
    }

    /** One transaction's part. Any thread may call. */
    final class Share {
        /** Then a listener of this node has charged the messages already. */
        private final boolean inProcess;

        private long heldBytes;
        private long chargedBytes;

        Share(boolean inProcess) {
            this.inProcess = inProcess;
        }

        /** Returns why there is no room for them, if there is none. */
        @Nullable
        LinkError hold(List<Message> messages, String remedy) {
            long bytes = HeapFootprint.nominal(messages);
            long charge = HeapFootprint.padding(messages) + (inProcess ? 0 : bytes);
            synchronized (TransactionReservations.this) {
                if (heldBytes + bytes > 2 * (freeBytes - bytes)) {
                    return LinkError.overLimit(
                            "a transaction may hold " + (freeBytes + heldBytes) * 2 / 3 + " bytes of " + remedy);
                }
                heldBytes += bytes;
                freeBytes -= bytes;
                chargedBytes += charge;
            }
            memory.charge(charge);
            return null;
        }

        void release() {
            synchronized (TransactionReservations.this) {
                memory.charge(-chargedBytes);
                freeBytes += heldBytes;
                heldBytes = 0;
                chargedBytes = 0;
            }
        }
    }
}
