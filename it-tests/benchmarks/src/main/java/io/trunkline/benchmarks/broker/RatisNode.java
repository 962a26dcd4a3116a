package io.trunkline.benchmarks.broker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.benchmarks.process.Processes;
import io.trunkline.raft.spi.RatisSettings;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;

/**
 * Ratis with Trunkline's settings and nothing else: entries are made inside the leader, and applying one does nothing.
 * It answers each line of its input with the number of entries that it has committed, or 0 if it does not lead.
 */
public final class RatisNode {
    static final int COUNT = 3;

    private static final RaftGroupId GROUP = RaftGroupId.valueOf(new UUID(0, 1));

    private final RaftServer server;
    private final ClientId client = ClientId.randomId();
    private long calls;

    private RatisNode(RaftServer server) {
        this.server = server;
    }

    @SuppressWarnings("CatchAndPrintStackTrace")
    public static void main(String[] arguments) {
        PrintStream answers = System.out;
        System.setOut(System.err);
        try (RaftServer server = build(Integer.parseInt(arguments[0]), Integer.parseInt(arguments[1]), arguments[2])) {
            server.start();
            var node = new RatisNode(server);
            var commands = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = commands.readLine(); line != null; line = commands.readLine()) {
                int[] values = Stream.of(line.split(" ", -1))
                        .mapToInt(Integer::parseInt)
                        .toArray();
                boolean leads = server.getDivision(GROUP).getInfo().isLeaderReady();
                answers.println(BrokerProcess.ANSWER + (leads ? node.commit(values[0], values[1], values[2]) : 0));
            }
        } catch (IOException | InterruptedException | RuntimeException e) {
            e.printStackTrace();
        } finally {
            Runtime.getRuntime().halt(0);
        }
    }

    private static RaftServer build(int self, int firstPort, String directory) throws IOException {
        List<RaftPeer> peers = IntStream.range(0, COUNT)
                .mapToObj(node -> RaftPeer.newBuilder()
                        .setId("node" + node)
                        .setAddress(Processes.LOOPBACK + ":" + (firstPort + node))
                        .build())
                .toList();
        RaftProperties properties = RatisSettings.of(Path.of(directory), Processes.LOOPBACK, firstPort + self);
        return RaftServer.newBuilder()
                .setServerId(peers.get(self).getId())
                .setGroup(RaftGroup.valueOf(GROUP, peers))
                .setProperties(properties)
                .setStateMachine(new Forgetful())
                .build();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the outcome.
    private long commit(long millis, int entryBytes, int atOnce) throws IOException, InterruptedException {
        Message entry = Message.valueOf(ByteString.copyFrom(new byte[entryBytes]));
        var room = new Semaphore(atOnce);
        AtomicReference<Throwable> failure = new AtomicReference<>();
        long before = calls;
        long deadlineNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
        do {
            room.acquire();
            RaftClientRequest request = RaftClientRequest.newBuilder()
                    .setClientId(client)
                    .setServerId(server.getId())
                    .setGroupId(GROUP)
                    .setCallId(++calls)
                    .setMessage(entry)
                    .setType(RaftClientRequest.writeRequestType())
                    .build();
            server.submitClientRequestAsync(request).whenComplete((reply, thrown) -> {
                if (thrown != null || !reply.isSuccess()) {
                    failure.set(thrown != null ? thrown : new IOException(reply.toString()));
                }
                room.release();
            });
        } while (System.nanoTime() - deadlineNanos < 0);
        room.acquire(atOnce);
        if (failure.get() != null) {
            throw new IOException("an entry was not committed", failure.get());
        }
        return calls - before;
    }

    /** Its snapshots are empty, and only let Ratis cut off its log, of which it keeps as much as Trunkline does. */
    private static final class Forgetful extends BaseStateMachine {
        private static final long SNAPSHOT_BYTES = 128 << 20;

        private long bytes;
        private long mark = RaftLog.INVALID_LOG_INDEX;

        @Override
        public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
            bytes += transaction.getLogEntry().getSerializedSize();
            updateLastAppliedTermIndex(TermIndex.valueOf(transaction.getLogEntry()));
            return CompletableFuture.completedFuture(Message.EMPTY);
        }

        @Override
        public long takeSnapshot() {
            if (bytes < SNAPSHOT_BYTES) {
                return RaftLog.INVALID_LOG_INDEX;
            }
            long through = mark;
            bytes = 0;
            mark = getLastAppliedTermIndex().getIndex();
            return through;
        }
    }
}
