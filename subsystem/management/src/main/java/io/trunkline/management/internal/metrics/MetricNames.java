package io.trunkline.management.internal.metrics;

import io.trunkline.management.internal.metrics.MetricSamples.Metric;
import java.util.List;

/** Every metric of ours, without the prefix {@code trunkline_}. Dashboards rely on these names. */
final class MetricNames {
    static final Metric NODE = new Metric("node_info", "", "The node's name, version and role");
    static final Metric READY = new Metric("node_ready", "", "1 if /health/ready passes");
    static final Metric DEPLOYMENT = new Metric("deployment_started", "", "1 if the deployment is STARTED");
    static final Metric ALARMS = new Metric("alarms", "", "Raised alarms of this kind; absent while there are none");
    static final Metric CONNECTOR = new Metric("router_connector_up", "", "1 if the connector is connected");

    static final List<Metric> LOGGING = table("""
            log_warnings_total         | Warnings   | Warnings, including those left out of the log
            log_errors_total           | Errors     | Errors, including those left out of the log
            log_suppressed_total       | Suppressed | Repeated warnings and errors left out of the log
            """);

    static final List<Metric> STACK = table("""
            stack_connected            | Connected     | 1 if the stack's JGroups channel is connected
            stack_members              | ClusterView   | Members in the cluster view
            stack_flush_rounds_total   | FlushRounds   | Flush rounds that this member has requested
            stack_merges_total         | Merges        | Merges that this member has taken part in
            stack_exclusions_total     | Exclusions    | Members removed from the view without leaving, including this one
            stack_replays_total        | Replays       | Replays of updates that a service's state lacked
            stack_saves_total          | Saves         | States saved to disk because no other node ran the service
            stack_retained_bytes       | RetainedBytes | Bytes kept until every receiver acknowledges them
            """);

    static final List<Metric> SERVICE = table("""
            service_ready                   | Ready            | 1 if the service is connected and has its state
            service_stopped                 | StopReason       | 1 if this host of an ordered service has stopped by itself
            service_members                 | ServiceView      | Members that run the service
            service_sent_messages_total     | MessagesSent     | Messages sent
            service_sent_bytes_total        | BytesSent        | Bytes sent
            service_received_messages_total | MessagesReceived | Messages handed to the application
            service_received_bytes_total    | BytesReceived    | Bytes handed to the application
            service_backlog_messages        | BacklogMessages  | Messages that wait for the application
            service_backlog_bytes           | BacklogBytes     | Bytes that wait for the application
            service_credit_bytes            | CreditBytes      | Bytes that the service can send without waiting
            service_callback_failures_total | CallbackFailures | Exceptions from the application's callbacks
            service_states_received_total   | StatesReceived   | States fetched and installed
            service_states_provided_total   | StatesProvided   | Snapshots of the state taken for other members
            service_replayed_messages_total | MessagesReplayed | Messages replayed because the state lacked them
            service_spooled_bytes           | SpooledBytes     | Bytes kept for a replay
            service_missing_hosts           | MissingHosts     | Nodes that left the service view, but may still run and lack updates
            service_last_state_bytes        | LastStateBytes   | The size of the last state installed
            service_last_state_seconds      | LastStateMillis  | The time that the last state took to arrive
            """);

    static final List<Metric> BROKER = table("""
            broker_channels            | ChannelNames     | The number of channels
            broker_queues              | QueueNames       | The number of queues
            journal_problem            | JournalProblem   | 1 while the journal rejects messages
            journal_file_bytes         | JournalFileBytes | The size of the journal's files
            journal_live_bytes         | JournalLiveBytes | The part of the journal that is still needed
            journal_syncs_total        | JournalSyncs     | Syncs of the journal
            """);

    static final List<Metric> ACCESS = table("""
            amqp_logins_total          | Logins       | Successful logins, as a user or as admin
            amqp_failed_logins_total   | FailedLogins | Logins with a wrong name or password
            """);

    static final List<Metric> STORE = table("""
            store_depth                | depth          | Messages stored, including unacknowledged ones
            store_capacity             | capacity       | The maximum number of messages, or 0 for no limit
            store_stored_bytes         | storedBytes    | The size of the stored messages
            store_memory_bytes         | memoryBytes    | The heap used by the messages and their index
            store_published_total      | published      | Messages accepted
            store_refused_total        | refused        | Messages rejected
            store_delivered_total      | delivered      | Deliveries, including redeliveries
            store_lost_total           | lost           | Messages given up before anyone consumed them
            store_dead_dropped_total   | deadDropped    | Messages dropped because the dead-letter queue was full
            store_publishers           | publishers     | Publishers attached
            store_consumers            | consumers      | Consumers attached
            store_largest_backlog      | largestBacklog | The backlog of the consumer that is furthest behind
            """);

    static final List<Metric> SUBSCRIPTION = table("""
            subscription_backlog       | backlog | Messages that a durable or shared subscription has not consumed yet
            """);

    static final List<Metric> LISTENER = table("""
            listener_connections              | ConnectionCount   | Open connections
            listener_max_connections          | MaxConnections    | The maximum number of connections
            listener_sessions                 | SessionCount      | Open sessions
            listener_links                    | LinkCount         | Open links
            listener_transactions             | TransactionCount  | Open transactions
            listener_transaction_bytes        | TransactionBytes  | The heap used by open transactions
            listener_incoming_bytes           | IncomingBytes     | The heap used by incoming messages that have no outcome yet
            listener_received_messages_total  | MessagesReceived  | Messages received from clients and passed on
            listener_sent_messages_total      | MessagesSent      | Messages sent to clients
            listener_rejected_messages_total  | MessagesRejected  | Messages that the listener itself rejected
            listener_unknown_messages_total   | MessagesUnknown   | Messages with an unknown outcome, which may have been stored
            listener_dropped_messages_total   | MessagesDropped   | Messages given up without an outcome for their sender
            listener_timed_out_transactions_total | TransactionsTimedOut | Transactions rolled back after a timeout
            listener_failed_connections_total | ConnectionsFailed | Connections closed for a protocol error, limit or timeout
            """);

    static final List<Metric> ROUTER = table("""
            memory_used_bytes            | MemoryUsedBytes    | The heap used by messages and their indexes
            memory_limit_bytes           | MemoryLimitBytes   | The heap that messages and their indexes may use
            router_reachable_routers     | Routers            | Routers that can be reached, including this one
            router_addresses             | AddressCount       | Stores, and routed addresses in use
            router_dropped_total         | DroppedMessages    | Messages that the router dropped, or whose outcome is unknown
            router_waiting_actions       | ActionQueueDepth   | Actions that wait for the router's core thread
            router_longest_stall_seconds | LongestStallMicros | The longest action on the router's core thread
            """);

    static final List<Metric> REPLICATION = table("""
            replication_problem        | Problem      | 1 while clustered stores cannot be served
            replication_voters         | Voters       | The number of voters
            replication_commit_index   | CommitIndex  | The newest log entry that a majority of the voters has
            replication_applied_index  | AppliedIndex | The newest log entry that this node has applied
            """);

    static final Metric LEADER = new Metric("replication_leader", "", "1 if this node is the leader");

    static final List<Metric> REPLICA = table("""
            replica_lag                | lag          | Log entries by which the replica is behind
            replica_silent_seconds     | silentMillis | The time since the replica last answered
            """);

    /** None of these attributes asks the leader, so a scrape does not wait for one. */
    static final List<Metric> COORDINATION = table("""
            coordination_problem                | Problem         | 1 while ordered services, locks and singletons cannot be used
            coordination_leases_lost_total      | LeasesLost      | Locks and singletons that this node could not renew
            coordination_unknown_messages_total | UnknownMessages | Multicasts of ordered services with an unknown outcome
            """);

    static final List<Metric> SINGLETON = table("""
            singleton_active           | Active  | 1 if the singleton is active on this node
            singleton_problem          | Problem | 1 if its last activation or deactivation on this node failed
            """);

    private MetricNames() {}

    private static List<Metric> table(String lines) {
        return lines.lines()
                .map(line -> line.split(" *\\| *", 3))
                .map(cells -> new Metric(cells[0], cells[1], cells[2]))
                .toList();
    }
}
