package io.trunkline.mux.internal.config;

import static io.trunkline.mux.internal.config.draft.AttributeValues.number;

import io.trunkline.mux.internal.config.StackDiff.Change;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jgroups.JChannel;
import org.jgroups.protocols.Discovery;
import org.jgroups.protocols.FD_ALL;
import org.jgroups.protocols.MERGE3;
import org.jgroups.protocols.TP;
import org.jgroups.protocols.UNICAST3;
import org.jgroups.protocols.VERIFY_SUSPECT;
import org.jgroups.protocols.VERIFY_SUSPECT2;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.protocols.pbcast.NAKACK2;
import org.jgroups.protocols.pbcast.STABLE;
import org.jgroups.stack.Protocol;
import org.jgroups.util.ThreadPool;
import org.jgroups.util.Util;
import org.jspecify.annotations.Nullable;

/**
 * Changes attributes of a running channel. JGroups marks nearly every attribute as writable, though it reads many only
 * at start, so those listed here are the ones that its code reads at each use.
 */
final class LiveAttributes {
    private static final String POOL = "thread_pool.";
    private static final Map<Class<?>, Set<String>> LIVE = Map.of(
            TP.class,
            Set.of(
                    "log_discard_msgs",
                    "log_discard_msgs_version",
                    POOL + "min_threads",
                    POOL + "max_threads",
                    POOL + "keep_alive_time"),
            Discovery.class,
            Set.of("break_on_coord_rsp", "return_entire_cache", "num_discovery_runs", "max_rank_to_reply"),
            MERGE3.class,
            Set.of("min_interval", "max_interval", "check_interval", "max_participants_in_merge"),
            FD_ALL.class,
            Set.of("timeout"),
            VERIFY_SUSPECT.class,
            Set.of("timeout", "num_msgs"),
            VERIFY_SUSPECT2.class,
            Set.of("timeout", "num_msgs"),
            NAKACK2.class,
            Set.of("log_discard_msgs", "log_not_found_msgs", "use_mcast_xmit_req"),
            UNICAST3.class,
            Set.of("log_not_found_msgs", "ack_threshold"),
            STABLE.class,
            Set.of("max_bytes", "desired_avg_gossip"),
            GMS.class,
            Set.of(
                    "join_timeout",
                    "leave_timeout",
                    "merge_timeout",
                    "max_join_attempts",
                    "view_ack_collection_timeout",
                    "print_local_addr",
                    "print_physical_addrs",
                    "print_view_details",
                    "log_collect_msgs",
                    "log_view_warnings"));

    private LiveAttributes() {}

    /** Applies those of the changes that a running channel can take, and returns its definition after that. */
    static StackDefinition apply(JChannel channel, StackDefinition running, List<Change> changes) {
        StackDefinition result = running;
        List<Protocol> protocols = new ArrayList<>(channel.getProtocolStack().getProtocols());
        Collections.reverse(protocols);
        for (int index = 0; index < running.layers().size(); index++) {
            int layer = index;
            Class<? extends Protocol> type = running.layers().get(layer).type();
            List<Change> live = changes.stream()
                    .filter(change -> change.layer() == layer && isLive(type, change))
                    .toList();
            List<Protocol> targets = protocols.stream()
                    .filter(protocol -> protocol.getClass() == type)
                    .toList();
            if (!live.isEmpty() && targets.size() == 1) {
                for (Change change : live) {
                    result = result.with(layer, change.attribute(), change.to());
                }
                set(targets.get(0), live, result.layers().get(layer).tag().attributes());
            }
        }
        return result;
    }

    private static boolean isLive(Class<?> type, Change change) {
        if (change.attribute().equals("level")) {
            // The level that a logger had before the first setting is not known.
            return change.to() != null;
        }
        if (change.attribute().equals("desired_avg_gossip") && (isOff(change.from()) || isOff(change.to()))) {
            return false;
        }
        return LIVE.entrySet().stream()
                .anyMatch(entry -> entry.getKey().isAssignableFrom(type)
                        && entry.getValue().contains(change.attribute()));
    }

    private static boolean isOff(@Nullable String interval) {
        return interval != null && Long.parseLong(interval) <= 0;
    }

    private static void set(Protocol protocol, List<Change> changes, Map<String, String> attributes) {
        for (Change change : changes) {
            if (change.attribute().equals("level")) {
                protocol.setLevel(Objects.requireNonNull(change.to()));
            } else if (change.attribute().startsWith(POOL)) {
                resize(((TP) protocol).getThreadPool(), attributes);
            } else {
                Field field = Util.getField(protocol.getClass(), change.attribute());
                String value = change.to() != null
                        ? change.to()
                        : DiscoveryDefaults.of(protocol.getClass()).get(change.attribute());
                Util.setField(
                        field,
                        protocol,
                        value == null ? Util.getField(field, pristine(protocol)) : parse(field, value));
            }
        }
        if (protocol instanceof MERGE3 merge) {
            // As in its init(), the check follows the longest interval unless it is set to something longer.
            long check = number(attributes, "check_interval", 0);
            merge.setCheckInterval(check > merge.getMaxInterval() ? check : merge.getMaxInterval() * 8 / 5);
        }
    }

    private static void resize(ThreadPool pool, Map<String, String> attributes) {
        ThreadPool defaults = new ThreadPool();
        // The executor refuses a maximum below its present minimum, and the reverse.
        pool.setMinThreads(0)
                .setMaxThreads((int) number(attributes, POOL + "max_threads", defaults.getMaxThreads()))
                .setMinThreads((int) number(attributes, POOL + "min_threads", defaults.getMinThreads()))
                .setKeepAliveTime(number(attributes, POOL + "keep_alive_time", defaults.getKeepAliveTime()));
    }

    private static Object parse(Field field, String value) {
        if (field.getType() == boolean.class) {
            return Boolean.valueOf(value);
        }
        if (field.getType() == int.class) {
            return Integer.valueOf(value);
        }
        return Long.valueOf(value);
    }

    private static Protocol pristine(Protocol protocol) {
        try {
            return protocol.getClass().getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("cannot make a second " + protocol.getName() + " to read its defaults", e);
        }
    }
}
