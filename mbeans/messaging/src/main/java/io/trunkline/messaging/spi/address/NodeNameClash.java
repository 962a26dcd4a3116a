package io.trunkline.messaging.spi.address;

import java.util.concurrent.CompletableFuture;

/** Tells the program that owns this JVM that an older node of the cluster has its node's name. */
public final class NodeNameClash {
    private static final CompletableFuture<String> FOUND = new CompletableFuture<>();

    private NodeNameClash() {}

    public static void report(String description) {
        FOUND.complete(description);
    }

    /** Completes with the words for the operator, if it ever comes to that. */
    public static CompletableFuture<String> found() {
        return FOUND.copy();
    }
}
