package io.trunkline.management.internal.metrics;

import io.trunkline.management.internal.metrics.MetricSamples.Metric;
import java.util.List;

/** Every metric of ours, without the prefix {@code trunkline_}. Dashboards rely on these names. */
final class MetricNames {
    static final Metric NODE = new Metric("node_info", "", "The node's name, version and role");
    static final Metric READY = new Metric("node_ready", "", "1 if /health/ready passes");
    static final Metric DEPLOYMENT = new Metric("deployment_started", "", "1 if the deployment is STARTED");
    static final Metric ALARMS = new Metric("alarms", "", "Alarms that are raised");
    static final Metric CONNECTOR = new Metric("router_connector_up", "", "1 if the connector is connected");

    static final List<Metric> LOGGING = table("""
            log_warnings_total         | Warnings   | Warnings, with those left out of the log
            log_errors_total           | Errors     | Errors, with those left out of the log
            log_suppressed_total       | Suppressed | Repeated warnings and errors left out of the log
            """);

    static final List<Metric> STACK = table("""
            stack_connected            | Connected     | 1 if the node is in the stack's group
            stack_members              | ClusterView   | Members in the cluster view
            stack_flush_rounds_total   | FlushRounds   | Flush rounds that this member has requested
            stack_merges_total         | Merges        | Merges that this member has been through
            stack_exclusions_total     | Exclusions    | Members dropped without notice, this one included
            stack_replays_total        | Replays       | Replays of updates that a service's state lacked
            stack_saves_total          | Saves         | States saved because no other host stayed
            stack_retained_bytes       | RetainedBytes | Bytes kept until every receiver acknowledges them
            """);

    static final List<Metric> SERVICE = table("""
            service_ready                   | Ready            | 1 if the service is connected and has its state
            service_members                 | ServiceView      | Members that run the service
            service_sent_messages_total     | MessagesSent     | Messages sent
            service_sent_bytes_total        | BytesSent        | Bytes sent
            service_received_messages_total | MessagesReceived | Messages handed to the application
            service_received_bytes_total    | BytesReceived    | Bytes handed to the application
            service_backlog_messages        | BacklogMessages  | Messages that wait for the application
            service_backlog_bytes           | BacklogBytes     | Bytes that wait for the application
            service_credit_bytes            | CreditBytes      | Bytes that may be sent without waiting
            service_callback_failures_total | CallbackFailures | Exceptions from the application's callbacks
            service_states_received_total   | StatesReceived   | States fetched and installed
            service_states_provided_total   | StatesProvided   | Snapshots taken for other members
            service_replayed_messages_total | MessagesReplayed | Messages that the state lacked, and got from a spool
            service_spooled_bytes           | SpooledBytes     | Bytes kept so that they can be replayed
            service_missing_hosts           | MissingHosts     | Hosts that may be alive and may lack updates
            service_last_state_bytes        | LastStateBytes   | The size of the last state installed
            service_last_state_seconds      | LastStateMillis  | The time that the last state took to arrive
            """);

    static final List<Metric> BROKER = table("""
            broker_channels            | ChannelNames     | Channels
            broker_queues              | QueueNames       | Queues
            journal_problem            | JournalProblem   | 1 while events for the disk are rejected
            journal_file_bytes         | JournalFileBytes | The size of the journal's files
            journal_live_bytes         | JournalLiveBytes | The part of the journal that is still needed
            journal_syncs_total        | JournalSyncs     | Syncs of the journal
            """);

    static final List<Metric> ACCESS = table("""
            amqp_logins_total          | Logins       | Logins as a user or as admin
            amqp_failed_logins_total   | FailedLogins | Logins with a wrong name or password
            """);

    static final List<Metric> STORE = table("""
            store_depth                | depth          | Events stored, with those not yet settled
            store_capacity             | capacity       | The most events kept; 0 for no limit
            store_stored_bytes         | storedBytes    | The size of the stored events
            store_memory_bytes         | memoryBytes    | The heap that the events and their index take
            store_published_total      | published      | Events accepted
            store_refused_total        | refused        | Messages rejected
            store_delivered_total      | delivered      | Deliveries, repeated ones included
            store_lost_total           | lost           | Events that ended unconsumed
            store_dead_dropped_total   | deadDropped    | Events dropped because the dead event store was full
            store_publishers           | publishers     | Publishers attached
            store_consumers            | consumers      | Consumers attached
            store_largest_backlog      | largestBacklog | The backlog of the consumer that is furthest behind
            """);

    static final List<Metric> SUBSCRIPTION = table("""
            subscription_backlog       | backlog | Events that the subscription has yet to consume
            """);

    static final List<Metric> LISTENER = table("""
            listener_connections              | ConnectionCount   | Open connections
            listener_max_connections          | MaxConnections    | The limit of connections
            listener_sessions                 | SessionCount      | Open sessions
            listener_links                    | LinkCount         | Open links
            listener_transactions             | TransactionCount  | Open transactions
            listener_transaction_bytes        | TransactionBytes  | The heap that open transactions take
            listener_incoming_bytes           | IncomingBytes     | The heap that unanswered incoming messages take
            listener_received_messages_total  | MessagesReceived  | Messages passed on from clients
            listener_sent_messages_total      | MessagesSent      | Messages sent to clients
            listener_rejected_messages_total  | MessagesRejected  | Messages that the listener itself rejected
            listener_unknown_messages_total   | MessagesUnknown   | Messages that a destination may or may not have kept
            listener_dropped_messages_total   | MessagesDropped   | Messages given up without an outcome for their sender
            listener_timed_out_transactions_total | TransactionsTimedOut | Transactions rolled back for their age
            listener_failed_connections_total | ConnectionsFailed | Connections closed for a violation, limit or timeout
            """);

    static final List<Metric> ROUTER = table("""
            memory_used_bytes            | MemoryUsedBytes    | The heap that messages and their indexes take
            memory_limit_bytes           | MemoryLimitBytes   | The heap that they may take
            router_reachable_routers     | Routers            | Routers that can be reached, this one included
            router_addresses             | AddressCount       | Stores, and routed addresses in use
            router_dropped_total         | DroppedMessages    | Messages that the router has given up or lost sight of
            router_waiting_actions       | ActionQueueDepth   | Actions that wait for the core thread
            router_longest_stall_seconds | LongestStallMicros | The core thread's longest action
            """);

    static final List<Metric> REPLICATION = table("""
            replication_problem        | Problem      | 1 while clustered stores cannot be served
            replication_voters         | Voters       | Nodes that hold clustered stores
            replication_commit_index   | CommitIndex  | The newest entry that a majority has
            replication_applied_index  | AppliedIndex | The newest entry that this node has applied
            """);

    static final Metric LEADER = new Metric("replication_leader", "", "1 if this node leads the replicas");

    static final List<Metric> REPLICA = table("""
            replica_lag                | lag          | Entries that the replica is behind
            replica_silent_seconds     | silentMillis | The time since the replica was last heard
            """);

    private MetricNames() {}

    private static List<Metric> table(String lines) {
        return lines.lines()
                .map(line -> line.split(" *\\| *", 3))
                .map(cells -> new Metric(cells[0], cells[1], cells[2]))
                .toList();
    }
}
