package io.trunkline.mux.internal.runtime.savedstate;

import io.trunkline.mux.internal.runtime.threads.MuxThreads;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;

/** The saves that wait for a callback which was running, or was stuck, when its service disconnected. */
public final class LateSaves {
    private final Map<String, CountDownLatch> byService = new ConcurrentHashMap<>();

    public void run(String service, Executor inbox, Runnable save) {
        var done = new CountDownLatch(1);
        byService.put(service, done);
        inbox.execute(() -> {
            try {
                save.run();
            } finally {
                byService.remove(service, done);
                done.countDown();
            }
        });
    }

    /** Returns false if the service's state is still not saved. */
    public boolean await(String service, long timeoutMillis) {
        CountDownLatch done = byService.get(service);
        return done == null || MuxThreads.awaitQuietly(done, timeoutMillis);
    }

    /** Returns the services whose state is still not saved. */
    public List<String> awaitAll(long eachMillis) {
        return byService.keySet().stream()
                .filter(service -> !await(service, eachMillis))
                .toList();
    }
}
