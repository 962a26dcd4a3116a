package io.trunkline.raft.internal.rpc;

import static java.util.Objects.requireNonNull;

import io.trunkline.raft.spi.GroupPeer;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.thirdparty.io.grpc.EquivalentAddressGroup;
import org.apache.ratis.thirdparty.io.grpc.NameResolver;
import org.apache.ratis.thirdparty.io.grpc.NameResolverProvider;
import org.apache.ratis.thirdparty.io.grpc.NameResolverRegistry;
import org.apache.ratis.thirdparty.io.grpc.StatusOr;
import org.jspecify.annotations.Nullable;

/**
 * Where peers listen now. Ratis knows a voter only by its id, which this resolves for gRPC, so that voters may come back at
 * other addresses, all at once too. Ids are random, so every node of a JVM can use the one book.
 */
public final class AddressBook extends NameResolverProvider {
    private static final String SCHEME = "trunkline";
    private static final Map<String, GroupPeer> PEERS = new ConcurrentHashMap<>();

    static {
        SecretChannels.enable();
        NameResolverRegistry.getDefaultRegistry().register(new AddressBook());
    }

    private AddressBook() {}

    /** From the peer itself. */
    public static void put(GroupPeer peer) {
        PEERS.put(peer.id(), peer);
    }

    /** From memory or hearsay. */
    public static void suggest(GroupPeer peer) {
        PEERS.merge(peer.id(), peer, (known, heard) -> known.port() == 0 ? heard : known);
    }

    /** One that is unknown has its id for a name, and port 0. */
    public static GroupPeer find(String id) {
        return PEERS.getOrDefault(id, new GroupPeer(id, id, "localhost", 0));
    }

    public static RaftPeer raftPeer(String id) {
        return RaftPeer.newBuilder().setId(id).setAddress(SCHEME + ":///" + id).build();
    }

    @Override
    protected boolean isAvailable() {
        return true;
    }

    @Override
    protected int priority() {
        return 0;
    }

    @Override
    public String getDefaultScheme() {
        return SCHEME;
    }

    @Override
    public @Nullable NameResolver newNameResolver(URI target, NameResolver.Args args) {
        return SCHEME.equals(target.getScheme()) ? new Lookup(target.getPath().substring(1)) : null;
    }

    private static final class Lookup extends NameResolver {
        private final String id;
        private @Nullable Listener2 listener;

        Lookup(String id) {
            this.id = id;
        }

        /** What its certificate must name. */
        @Override
        public String getServiceAuthority() {
            return find(id).address();
        }

        @Override
        public void start(Listener2 given) {
            listener = given;
            refresh();
        }

        @Override
        public void refresh() {
            GroupPeer peer = find(id);
            var address = new EquivalentAddressGroup(SecretChannels.addressOf(peer));
            requireNonNull(listener)
                    .onResult(ResolutionResult.newBuilder()
                            .setAddressesOrError(StatusOr.fromValue(List.of(address)))
                            .build());
        }

        @Override
        public void shutdown() {}
    }
}
