package io.trunkline.benchmarks.coordination.peer;

import io.aeron.ExclusivePublication;
import io.aeron.Image;
import io.aeron.Publication;
import io.aeron.archive.Archive;
import io.aeron.archive.ArchiveThreadingMode;
import io.aeron.archive.client.AeronArchive;
import io.aeron.cluster.ClusteredMediaDriver;
import io.aeron.cluster.ConsensusModule;
import io.aeron.cluster.client.AeronCluster;
import io.aeron.cluster.codecs.CloseReason;
import io.aeron.cluster.service.ClientSession;
import io.aeron.cluster.service.Cluster;
import io.aeron.cluster.service.ClusteredService;
import io.aeron.cluster.service.ClusteredServiceContainer;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.ThreadingMode;
import io.aeron.logbuffer.Header;
import io.trunkline.benchmarks.coordination.node.Deliveries;
import io.trunkline.benchmarks.coordination.node.MulticastLoad;
import io.trunkline.benchmarks.coordination.node.RequestServer;
import java.io.File;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.BackoffIdleStrategy;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.NoOpLock;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/** A member of an Aeron Cluster, with its media driver, its archive and one client in the same JVM. */
public final class AeronNode {
    /** The archive syncs a write's data before it counts as recorded. Aeron's default, 0, does not sync. */
    private static final int SYNC_LEVEL = 1;

    /** With the default of 128 KB, the cluster has a third of the throughput. */
    private static final int SOCKET_BYTES = 2 << 20;

    /** Without the interface, a sending socket is bound to every address. */
    private static final String UDP = "aeron:udp?interface=" + PeerSettings.LOOPBACK;

    private static final String ANY_PORT = UDP + "|endpoint=" + PeerSettings.LOOPBACK + ":0";
    private static final String INGRESS = UDP + "|term-length=16m";
    private static final String LOCAL_CONTROL = "aeron:ipc?term-length=64k";

    private final PeerSettings settings;
    private final String driverDirectory;
    private final IdleStrategy sendIdle = idleStrategy();
    private final UnsafeBuffer sendBuffer = new UnsafeBuffer();
    private @Nullable AeronCluster client;

    private AeronNode(PeerSettings settings) {
        this.settings = settings;
        driverDirectory = settings.shared().resolve("aeron-" + settings.node()).toString();
    }

    public static void main(String[] arguments) throws IOException {
        var settings = PeerSettings.parse(arguments);
        var node = new AeronNode(settings);
        var deliveries = new Deliveries();
        node.launch(new DeliveringService(deliveries));
        var server = new RequestServer();
        new MulticastLoad(settings.node(), node::send, deliveries).addTo(server);
        settings.serve(server, () -> node.client().leaderMemberId() == settings.node());
    }

    /** Twelve polling threads share the machine's few processors, so none of them spins. */
    private static IdleStrategy idleStrategy() {
        return new BackoffIdleStrategy(0, 1, 1_000, 1_000_000);
    }

    private static void log(Throwable error) {
        System.getLogger(AeronNode.class.getName()).log(System.Logger.Level.WARNING, "Aeron reports an error", error);
    }

    private void launch(ClusteredService service) {
        File clusterDirectory = settings.data().resolve("cluster").toFile();
        var archiveClient = new AeronArchive.Context()
                .aeronDirectoryName(driverDirectory)
                .lock(NoOpLock.INSTANCE)
                .controlRequestChannel(LOCAL_CONTROL)
                .controlResponseChannel(LOCAL_CONTROL);
        ClusteredMediaDriver.launch(
                new MediaDriver.Context()
                        .aeronDirectoryName(driverDirectory)
                        .threadingMode(ThreadingMode.SHARED)
                        .errorHandler(AeronNode::log)
                        .sharedIdleStrategy(idleStrategy())
                        .termBufferSparseFile(false)
                        .socketRcvbufLength(SOCKET_BYTES)
                        .socketSndbufLength(SOCKET_BYTES)
                        .initialWindowLength(SOCKET_BYTES)
                        .mtuLength(8_192),
                new Archive.Context()
                        .aeronDirectoryName(driverDirectory)
                        .archiveDir(settings.data().resolve("archive").toFile())
                        .controlChannel(UDP + "|endpoint=" + settings.address(settings.node(), 4))
                        .localControlChannel(LOCAL_CONTROL)
                        .archiveClientContext(new AeronArchive.Context().controlResponseChannel(ANY_PORT))
                        .replicationChannel(ANY_PORT)
                        .recordingEventsEnabled(false)
                        .fileSyncLevel(SYNC_LEVEL)
                        .catalogFileSyncLevel(SYNC_LEVEL)
                        .threadingMode(ArchiveThreadingMode.SHARED)
                        .errorHandler(AeronNode::log)
                        .idleStrategySupplier(AeronNode::idleStrategy),
                new ConsensusModule.Context()
                        .clusterMemberId(settings.node())
                        .clusterMembers(PeerSettings.joinMembers("|", this::endpoints))
                        .clusterDir(clusterDirectory)
                        .archiveContext(archiveClient.clone())
                        .ingressChannel(INGRESS)
                        .logChannel(UDP + "|term-length=16m")
                        .consensusChannel(UDP + "|term-length=64k")
                        .replicationChannel(ANY_PORT)
                        .sessionTimeoutNs(TimeUnit.HOURS.toNanos(1))
                        .errorHandler(AeronNode::log)
                        .idleStrategySupplier(AeronNode::idleStrategy));
        ClusteredServiceContainer.launch(new ClusteredServiceContainer.Context()
                .aeronDirectoryName(driverDirectory)
                .archiveContext(archiveClient.clone())
                .clusterDir(clusterDirectory)
                .clusteredService(service)
                .errorHandler(AeronNode::log)
                .idleStrategySupplier(AeronNode::idleStrategy));
    }

    /** A member's id, and its addresses for ingress, consensus, the log, catching up and the archive. */
    private String endpoints(int member) {
        var text = new StringBuilder().append(member);
        for (int index = 0; index < PeerSettings.PORTS_PER_NODE; index++) {
            text.append(',').append(settings.address(member, index));
        }
        return text.toString();
    }

    private AeronCluster client() {
        if (client == null) {
            client = AeronCluster.connect(new AeronCluster.Context()
                    .aeronDirectoryName(driverDirectory)
                    .ingressChannel(INGRESS)
                    .ingressEndpoints(
                            PeerSettings.joinMembers(",", member -> member + "=" + settings.address(member, 0)))
                    .egressChannel(ANY_PORT));
        }
        return client;
    }

    private void send(byte[] payload) {
        sendBuffer.wrap(payload);
        sendIdle.reset();
        for (long result = client().offer(sendBuffer, 0, payload.length);
                result < 0;
                result = client().offer(sendBuffer, 0, payload.length)) {
            if (result != Publication.BACK_PRESSURED && result != Publication.ADMIN_ACTION) {
                throw new IllegalStateException("the leader takes no messages: " + Publication.errorString(result));
            }
            sendIdle.idle();
        }
    }

    /** A run asks for no snapshot and sets no timer. */
    private static final class DeliveringService implements ClusteredService {
        private final Deliveries deliveries;
        private final byte[] start = new byte[Deliveries.HEADER_BYTES];

        DeliveringService(Deliveries deliveries) {
            this.deliveries = deliveries;
        }

        @Override
        public void onSessionMessage(
                ClientSession session, long timestamp, DirectBuffer buffer, int offset, int length, Header header) {
            buffer.getBytes(offset, start);
            deliveries.deliver(start, 0, start.length);
        }

        @Override
        public void onStart(Cluster cluster, Image snapshot) {}

        @Override
        public void onSessionOpen(ClientSession session, long timestamp) {}

        @Override
        public void onSessionClose(ClientSession session, long timestamp, CloseReason reason) {}

        @Override
        public void onTimerEvent(long correlationId, long timestamp) {}

        @Override
        public void onTakeSnapshot(ExclusivePublication snapshot) {}

        @Override
        public void onRoleChange(Cluster.Role role) {}

        @Override
        public void onTerminate(Cluster cluster) {}
    }
}
