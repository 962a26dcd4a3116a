package io.trunkline.mux.internal.config;

import io.trunkline.base.spi.threads.DaemonThreads;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Calls back when the files of the last load have changed and then stayed the same for one period. It polls, because
 * file system events miss edits on network mounts and behind symbolic links.
 */
final class SaveWatcher {
    private static final System.Logger LOG = System.getLogger(SaveWatcher.class.getName());
    private static final long PERIOD_MILLIS = 250;
    private static final long STOP_MILLIS = 10_000;

    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Thread thread;

    /** Starts watching. */
    SaveWatcher(Supplier<FileFingerprints> lastLoad, Runnable onSave) {
        thread = DaemonThreads.named("trunkline-stack-file-watcher", SaveWatcher.class)
                .newThread(() -> watch(lastLoad, onSave));
        thread.start();
    }

    /** Returns once the thread has ended. */
    void stop() {
        stopped.countDown();
        try {
            thread.join(STOP_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void watch(Supplier<FileFingerprints> lastLoad, Runnable onSave) {
        Map<Path, Long> previous = Map.of();
        try {
            while (!stopped.await(PERIOD_MILLIS, TimeUnit.MILLISECONDS)) {
                FileFingerprints loaded = lastLoad.get();
                Map<Path, Long> now = loaded.now();
                if (now.equals(previous) && !now.equals(loaded.asRead())) {
                    call(onSave);
                }
                previous = now;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void call(Runnable onSave) {
        try {
            onSave.run();
        } catch (RuntimeException | LinkageError e) {
            LOG.log(Level.ERROR, "The saved stack file could not be applied", e);
        }
    }
}
