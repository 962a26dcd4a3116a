package io.trunkline.mux.internal.runtime;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.Role;
import io.trunkline.mux.internal.protocol.Limits;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a factory's attributes say about its stacks.
 *
 * @param nodeName empty to let JGroups choose
 * @param clusterName empty for none
 * @param domain that of the factory's MBeans, which tells its saved states from another factory's
 * @param stateDirectory null if no state is saved
 */
public record Settings(
        String nodeName,
        String clusterName,
        int portOffset,
        Role role,
        Path spoolDirectory,
        String domain,
        @Nullable Path stateDirectory,
        List<String> expectedServices,
        long registrationTimeoutMillis,

        Limits limits) {
    String groupName(String stack) {
        return clusterName.isEmpty() ? stack : clusterName + "/" + stack;
    }

    /** Enough for callbacks to answer a full window from each of many senders, and for the largest message. */
    long overdraftBytes() {
        return 8 * limits.windowBytes() + MuxChannel.MAX_MESSAGE_BYTES;
    }
}
