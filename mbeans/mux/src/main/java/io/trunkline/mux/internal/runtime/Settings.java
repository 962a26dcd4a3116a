package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.Role;
import io.trunkline.mux.internal.protocol.Limits;
import java.nio.file.Path;
import java.util.List;

/**
 * What a factory's attributes say about its stacks.
 *
 * @param nodeName empty to let JGroups choose
 * @param clusterName empty for none
 * @param spoolBytes what a joining service may spool before its flush is retried
 */
public record Settings(
        String nodeName,
        String clusterName,
        int portOffset,
        Role role,
        Path spoolDirectory,
        List<String> expectedServices,
        long registrationTimeoutMillis,
        long spoolBytes,
        Limits limits) {
    String groupName(String stack) {
        return clusterName.isEmpty() ? stack : clusterName + "/" + stack;
    }

    /** Enough for callbacks to answer a full window from each of many senders, and for the largest message. */
    long overdraftBytes() {
        return 8 * limits.windowBytes() + MuxChannel.MAX_MESSAGE_BYTES;
    }
}
