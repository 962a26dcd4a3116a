package io.trunkline.journal.internal.log;

import io.trunkline.base.spi.threads.DaemonThreads;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** Starting and waiting for the journal's threads. They are never interrupted, as that would close their files. */
public final class JournalThreads {
    /** A wait that can be begun again. */
    public interface Wait {
        void run() throws InterruptedException;
    }

    private JournalThreads() {}

    public static Thread create(String role, Runnable work) {
        return DaemonThreads.vital("trunkline-journal-" + role, JournalThreads.class)
                .newThread(work);
    }

    public static void uninterruptibly(Wait wait) {
        boolean interrupted = false;
        while (true) {
            try {
                wait.run();
                break;
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    static <T> T await(CompletableFuture<T> future) throws IOException {
        try {
            return future.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException("interrupted while waiting for the journal");
        } catch (ExecutionException e) {
            throw e.getCause() instanceof IOException cause ? cause : new IOException(e);
        }
    }
}
