package io.trunkline.raft.internal.server;

import static java.util.Objects.requireNonNull;

import io.trunkline.raft.internal.rpc.SecretChannels;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.RatisSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;
import java.util.function.Predicate;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.proto.RaftProtos.RaftGroupIdProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.GroupManagementRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.statemachine.StateMachine;
import org.apache.ratis.thirdparty.com.google.protobuf.ByteString;
import org.apache.ratis.thirdparty.io.grpc.HandlerRegistry;
import org.apache.ratis.thirdparty.io.grpc.ServerMethodDefinition;
import org.apache.ratis.thirdparty.io.grpc.ServerServiceDefinition;
import org.apache.ratis.util.ExitUtils;
import org.jspecify.annotations.Nullable;

/**
 * The one Ratis server of a node, and its port. It opens with the first group that it hosts and closes with the last. One
 * thread adds and removes groups.
 */
public final class RatisServer {
    /**
     * How a group's replica begins.
     *
     * @param storage Ratis makes a directory with the group's id in it
     * @param recovers whether that directory is there already
     * @param abstains whether the replica must not stand for election
     */
    public record GroupSetup(
            RaftGroup group, Path storage, boolean recovers, boolean abstains, StateMachine stateMachine) {}

    /**
     * What the port asks of a group's replica.
     *
     * @param syncedIndex the last entry of the log that is synced
     * @param syncVote returns whether the vote is on disk now
     * @param appendArrived runs before Ratis sees a leader's entries or heartbeat
     */
    public record GroupHandlers(
            Predicate<RequestVoteRequestProto> admitsCandidate,
            LongSupplier syncedIndex,
            BooleanSupplier syncVote,
            Runnable appendArrived,
            ServerServiceDefinition calls) {}

    private final Map<RaftGroupId, GroupSetup> groups = new ConcurrentHashMap<>();

    /** By the bytes of the group's id, as Ratis's messages have them. */
    private final Map<ByteString, GroupHandlers> served = new ConcurrentHashMap<>();

    private @Nullable RaftServer server;

    /** Other nodes do not reach the group before {@link #serve}. After a failure, {@link #remove} is due. */
    public RaftServer.Division add(GroupPeer self, GroupSetup setup) throws IOException {
        // Ratis reads the election timeouts from the server's properties, also long after a group has started.
        if (groups.values().stream().anyMatch(it -> it.abstains() != setup.abstains())) {
            throw new IOException(
                    "a replica that abstains from elections cannot share its server with one that does not; stop the others first");
        }
        RaftGroupId id = setup.group().getGroupId();
        groups.put(id, setup);
        if (server == null) {
            server = build(self, setup);
            return server.getDivision(id);
        }
        RaftServerConfigKeys.setStorageDir(
                server.getProperties(), List.of(setup.storage().toFile()));
        server.groupManagement(GroupManagementRequest.newAdd(
                ClientId.randomId(), server.getId(), 0, setup.group(), !setup.recovers()));
        return server.getDivision(id);
    }

    private RaftServer build(GroupPeer self, GroupSetup first) throws IOException {
        // Ratis would end the JVM over a port that is taken.
        ExitUtils.disableSystemExit();
        RaftProperties properties = RatisSettings.of(first.storage(), self.host(), self.port());
        if (first.abstains()) {
            RatisSettings.neverStandForElection(properties);
        }
        return RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(self.id()))
                .setGroup(first.group())
                .setOption(first.recovers() ? RaftStorage.StartupOption.RECOVER : RaftStorage.StartupOption.FORMAT)
                .setProperties(properties)
                .setParameters(parameters(self))
                .setStateMachineRegistry(id -> requireNonNull(groups.get(id), "the log of an unknown group")
                        .stateMachine())
                .build();
    }

    private Parameters parameters(GroupPeer self) {
        var parameters = new Parameters();
        RatisSettings.tls().ifPresent(tls -> GrpcConfigKeys.TLS.setConf(parameters, tls));
        GrpcConfigKeys.Server.setServicesCustomizer(parameters, (builder, types) -> SecretChannels.protect(builder)
                .intercept(new RequestFilter(
                        self.id(), group -> served.containsKey(group.getId()), this::admits, this::noteAppend))
                .intercept(new DurableReplies(this::syncedIndex, this::syncVote))
                .fallbackHandlerRegistry(new GroupCalls()));
        return parameters;
    }

    private boolean admits(RequestVoteRequestProto request) {
        GroupHandlers handlers =
                served.get(request.getServerRequest().getRaftGroupId().getId());
        return handlers != null && handlers.admitsCandidate().test(request);
    }

    private void noteAppend(RaftGroupIdProto group) {
        GroupHandlers handlers = served.get(group.getId());
        if (handlers != null) {
            handlers.appendArrived().run();
        }
    }

    private long syncedIndex(RaftGroupIdProto group) {
        GroupHandlers handlers = served.get(group.getId());
        return handlers == null
                ? RaftLog.INVALID_LOG_INDEX
                : handlers.syncedIndex().getAsLong();
    }

    private boolean syncVote(RaftGroupIdProto group) {
        GroupHandlers handlers = served.get(group.getId());
        return handlers != null && handlers.syncVote().getAsBoolean();
    }

    /** The name of a call has its group's id, so at most one group knows it. */
    private final class GroupCalls extends HandlerRegistry {
        @Override
        public @Nullable ServerMethodDefinition<?, ?> lookupMethod(String name, @Nullable String authority) {
            for (GroupHandlers handlers : served.values()) {
                ServerMethodDefinition<?, ?> method = handlers.calls().getMethod(name);
                if (method != null) {
                    return method;
                }
            }
            return null;
        }
    }

    /** Opens the port, if this is the first group. */
    public void serve(RaftGroupId id, GroupHandlers handlers) throws IOException {
        served.put(id.toByteString(), handlers);
        if (groups.size() == 1) {
            requireNonNull(server).start();
        }
    }

    /** The group's files stay. */
    public void remove(RaftGroupId id) throws IOException {
        RaftServer running = server;
        try {
            if (groups.remove(id) == null || running == null) {
                return;
            }
            if (groups.isEmpty()) {
                server = null;
                running.close();
            } else {
                running.groupManagement(
                        GroupManagementRequest.newRemove(ClientId.randomId(), running.getId(), 0, id, false, false));
            }
        } finally {
            served.remove(id.toByteString());
        }
    }
}
