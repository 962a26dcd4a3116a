package io.trunkline.mux.internal.runtime.stack;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.Role;
import io.trunkline.mux.internal.protocol.context.MuxLimits;
import io.trunkline.mux.spi.ordered.OrderedLogs;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a factory's attributes say about its stacks.
 *
 * @param nodeName empty to let JGroups choose
 * @param clusterName empty for none
 * @param domain that of the factory's MBeans, which tells its saved states from another factory's
 * @param ownDomain follows from the factory's ObjectName, whatever domain is chosen
 * @param stateDirectory null if no state is saved
 * @param orderedLogs has nothing while the node knows of no voters
 */
public record MuxSettings(
        String nodeName,
        String clusterName,
        int portOffset,
        Role role,
        Path spoolDirectory,
        String domain,
        String ownDomain,
        @Nullable Path stateDirectory,
        List<String> expectedServices,
        long registrationTimeoutMillis,
        MuxLimits limits,
        Supplier<Optional<OrderedLogs>> orderedLogs) {
    public static final String DEFAULT_DOMAIN = "jgroups.mux";

    public String groupName(String stack) {
        return clusterName.isEmpty() ? stack : clusterName + "/" + stack;
    }

    /** The stack's name in the voters' log, which all factories of a node share. It is stored. */
    public String logStack(String stack) {
        return ownDomain.equals(DEFAULT_DOMAIN) ? stack : ownDomain + ":" + stack;
    }

    /** Enough for callbacks to answer a full window from each of many senders, and for the largest message. */
    public long overdraftBytes() {
        return 8 * limits.windowBytes() + MuxChannel.MAX_MESSAGE_BYTES;
    }
}
