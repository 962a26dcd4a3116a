package io.trunkline.raft.spi;

import io.trunkline.security.spi.tls.NodeTls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.grpc.GrpcTlsConfig;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.thirdparty.io.netty.handler.ssl.SslProvider;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** How Ratis is set up. The benchmarks give bare Ratis the same. */
public final class RatisSettings {
    /** The most that one log entry carries. A larger change spans several. */
    public static final int ENTRY_BYTES = 1 << 20;

    /** Entries on their way at once. What comes meanwhile is batched. */
    public static final int ENTRIES_IN_FLIGHT = 3;

    /** What each entry of such a change carries. G1 would give an array of twice this size a whole region. */
    public static final int PIECE_BYTES = 256 << 10;

    /** The measure of a replica's buffers, which lie outside the memory budget: 1/64 of the heap, from 2 to 16 MB. */
    public static final long BUFFER_BYTES =
            Math.max(2L * ENTRY_BYTES, Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 64));

    /** The largest gRPC message, which the calls of a {@link ReplicatedService} may need. */
    public static final int FRAME_BYTES = 1 << 30;

    public static final int WINDOW_BYTES = 8 << 20;
    private static final String ELECTION_TIMEOUT = "trunkline.election.timeout.millis";
    private static final String SNAPSHOT_BYTES = "trunkline.snapshot.bytes";

    private RatisSettings() {}

    /** Throws for a system property that is out of range. It loads nothing of Ratis. */
    public static void check() {
        snapshotBytes();
        electionMillis();
    }

    /** Between this much log and twice as much is kept. */
    public static long snapshotBytes() {
        return number(SNAPSHOT_BYTES, 128 << 20, 4_096, 1L << 40);
    }

    public static long electionMillis() {
        return number(ELECTION_TIMEOUT, 400, 100, 60_000);
    }

    /** How long a write, a sync or a call may take before a voter counts as sick. */
    public static Duration patience() {
        return Duration.ofMillis(1_000 + electionMillis());
    }

    /** Ratis's own pause of elections would leave a candidate that never asks again. */
    public static void neverStandForElection(RaftProperties properties) {
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, TimeDuration.valueOf(20, TimeUnit.DAYS));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, TimeDuration.valueOf(21, TimeUnit.DAYS));
    }

    /** A system property, which must lie in this range. */
    public static long number(String property, long usual, long least, long most) {
        String text = System.getProperty(property, Long.toString(usual)).strip();
        if (!text.matches("\\d{1,18}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
            throw new IllegalArgumentException(
                    property + " is '" + text + "', and must be a whole number from " + least + " to " + most);
        }
        return Long.parseLong(text);
    }

    public static RaftProperties of(Path storage, String host, int port) {
        var properties = new RaftProperties();
        RaftServerConfigKeys.setStorageDir(properties, List.of(storage.toFile()));
        GrpcConfigKeys.Server.setHost(properties, host);
        GrpcConfigKeys.Server.setPort(properties, port);
        GrpcConfigKeys.setMessageSizeMax(properties, SizeInBytes.valueOf(FRAME_BYTES));
        GrpcConfigKeys.setFlowControlWindow(properties, SizeInBytes.valueOf(WINDOW_BYTES));
        setTimes(properties);
        setLog(properties);
        return properties;
    }

    private static void setTimes(RaftProperties properties) {
        long election = electionMillis();
        RaftServerConfigKeys.Rpc.setTimeoutMin(properties, millis(election));
        RaftServerConfigKeys.Rpc.setTimeoutMax(properties, millis(election * 7 / 4));
        RaftServerConfigKeys.LeaderElection.setLeaderStepDownWaitTime(properties, millis(election * 3));
        RaftServerConfigKeys.setStagingTimeout(properties, millis(15_000));
        // By default a server that was paused for a minute shuts down.
        RaftServerConfigKeys.setCloseThreshold(properties, TimeDuration.valueOf(3_650, TimeUnit.DAYS));
        // By default a voter that comes back is tried only every five seconds.
        RaftServerConfigKeys.Log.Appender.setRetryPolicy(properties, "1ms,10, 100ms,20, 250ms," + Integer.MAX_VALUE);
        RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, millis(2_000));
    }

    private static void setLog(RaftProperties properties) {
        long segmentBytes = Math.max(2L * ENTRY_BYTES, Math.min(BUFFER_BYTES / 2, snapshotBytes() / 4));
        RaftServerConfigKeys.Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(segmentBytes));
        // Ratis preallocates by writing zeros. That spares small entries a sync of the file's size, but whatever a sync
        // finds still unused goes to the disk twice.
        RaftServerConfigKeys.Log.setPreallocatedSize(properties, SizeInBytes.valueOf(64 << 10));
        // By default each commit is itself logged and synced. A replica that starts hears of commits from its leader.
        RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
        RaftServerConfigKeys.Log.setSegmentCacheNumMax(properties, 2);
        RaftServerConfigKeys.Log.setSegmentCacheSizeMax(properties, SizeInBytes.valueOf(3 * segmentBytes));
        // A follower that catches up has eight appends on their way. Each must be able to hold the largest entry.
        RaftServerConfigKeys.Log.Appender.setBufferByteLimit(
                properties, SizeInBytes.valueOf(Math.max(ENTRY_BYTES + (4 << 10), BUFFER_BYTES / 4)));
        RaftServerConfigKeys.Log.setPurgeGap(properties, 1);
        RaftServerConfigKeys.Log.setPurgeUptoSnapshotIndex(properties, true);
        // The state machine says when a snapshot is due, and fetches one itself.
        RaftServerConfigKeys.Snapshot.setAutoTriggerEnabled(properties, true);
        RaftServerConfigKeys.Snapshot.setAutoTriggerThreshold(properties, 1);
        RaftServerConfigKeys.Log.Appender.setInstallSnapshotEnabled(properties, false);
    }

    private static TimeDuration millis(long millis) {
        return TimeDuration.valueOf(millis, TimeUnit.MILLISECONDS);
    }

    /** Nothing, if the node runs without TLS. */
    public static Optional<GrpcTlsConfig> tls() {
        return NodeTls.current().map(node -> GrpcTlsConfig.newBuilder()
                .setKeyManager(node.keyManager())
                .setTrustManager(node.trustManager())
                .setMutualTls(true)
                .setSslProvider(SslProvider.JDK)
                .build());
    }
}
