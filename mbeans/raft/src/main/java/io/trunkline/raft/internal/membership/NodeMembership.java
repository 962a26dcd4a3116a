package io.trunkline.raft.internal.membership;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.raft.internal.log.ReplicaFiles;
import io.trunkline.raft.internal.rpc.AddressBook;
import io.trunkline.raft.spi.GroupPeer;
import io.trunkline.raft.spi.PeerAnnouncement;
import io.trunkline.raft.spi.VoterGroup;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Keeps a node's {@link PeerIdentity} up to date, from what the other nodes announce and from the voters of its first group. One
 * thread changes the identity, and any may read it.
 */
public final class NodeMembership {
    private static final System.Logger LOG = System.getLogger(NodeMembership.class.getName());

    /** What the other nodes have announced, and whether every node that is in sight has been heard. */
    private record HeardNodes(List<PeerAnnouncement> others, boolean complete) {}

    private final Path directory;
    private final GroupPeer node;
    private final List<String> firstVoters;
    private final Runnable announcer;
    private volatile PeerIdentity identity;
    private volatile HeardNodes heardNodes = new HeardNodes(List.of(), false);
    private volatile String foundingObstacle =
            "the group of voters is not founded yet: the other nodes have not been heard";
    private String warned = "";

    /** The {@code announcer} runs whenever the {@link #announcement()} has changed. */
    public NodeMembership(Path directory, GroupPeer node, List<String> firstVoters, Runnable announcer)
            throws IOException {
        this.directory = directory;
        this.node = node;
        this.firstVoters = firstVoters;
        this.announcer = announcer;
        identity = PeerIdentity.read(directory);
        if (identity.peer().isEmpty() && !firstVoters.isEmpty()) {
            identity = new PeerIdentity(GroupPeer.newId(), null, false).write(directory);
        }
    }

    public GroupPeer self() {
        return node.withId(identity.peer());
    }

    public Optional<VoterGroup> group() {
        return Optional.ofNullable(identity.group());
    }

    /** Why there is no {@link #group()}. */
    public String foundingObstacle() {
        return foundingObstacle;
    }

    public PeerAnnouncement announcement() {
        return new PeerAnnouncement(self(), firstVoters, identity.group());
    }

    /** Any thread may call. */
    public void heard(List<PeerAnnouncement> others, boolean complete) {
        heardNodes = new HeardNodes(others, complete);
        others.stream()
                .map(PeerAnnouncement::peer)
                .filter(it -> !it.id().isEmpty() && !it.id().equals(identity.peer()))
                .forEach(AddressBook::put);
    }

    /** Whether the node belongs to a group, or is about to. */
    public boolean expectsGroup() {
        return !identity.peer().isEmpty() || heardNodes.others().stream().anyMatch(it -> it.group() != null);
    }

    /** The nodes of the group that are in sight, with this one. */
    public List<PeerAnnouncement> present() {
        String own = group().map(VoterGroup::id).orElse("");
        return Stream.concat(
                        Stream.of(announcement()),
                        heardNodes.others().stream()
                                .filter(it ->
                                        it.group() != null && it.group().id().equals(own)))
                .toList();
    }

    public void warnOfConflicts() {
        String own = group().map(VoterGroup::id).orElse("");
        for (PeerAnnouncement other : heardNodes.others()) {
            if (!own.isEmpty() && other.group() != null && !other.group().id().equals(own)) {
                warn(
                        other.peer().name()
                                + " belongs to another group of voters, whose stores are not this one's; give the two groups different --cluster names");
            } else if (!own.isEmpty()
                    && other.peer().id().equals(identity.peer())
                    && !other.peer().equals(self())) {
                warn(
                        other.peer().name()
                                + " has a copy of this node's data directory, which can lose events; stop it, and delete its data/cluster");
            }
        }
    }

    private void warn(String text) {
        if (!text.equals(warned)) {
            warned = text;
            LOG.log(Level.WARNING, () -> text);
        }
    }

    /** For what has kept the node from finding or following its group. */
    public void noteFailure(Exception failure) {
        foundingObstacle = "the replication service is failing: " + failure.getMessage();
        warn("the replication service is failing: " + failure);
    }

    /** Due each tick while there is no {@link #group()}. */
    public void seekGroup() throws IOException {
        HeardNodes heard = heardNodes;
        GroupFounding founding = GroupFounding.judge(announcement(), heard.others(), heard.complete());
        VoterGroup group = founding.group();
        if (group == null) {
            foundingObstacle = founding.obstacle();
            return;
        }
        group.voters().forEach(AddressBook::suggest);
        String id = identity.peer().isEmpty() ? GroupPeer.newId() : identity.peer();
        become(new PeerIdentity(id, group, false));
        LOG.log(
                Level.INFO,
                () -> "this node belongs to the group " + group.id() + " of the voters "
                        + GroupPeer.names(group.voters()));
        if (!group.hasVoter(id)
                && group.voters().stream().anyMatch(it -> it.name().equals(node.name()))) {
            warn(
                    "this node has the name of a voter, but not its data; to make it a voter, run 'trunkline voter replace "
                            + node.name() + " " + node.name() + "'");
        }
    }

    /** Due before the replica starts. If it has lost its files, the node takes a new id. */
    public void checkStorage(ReplicaFiles files) throws IOException {
        if (identity.hasStorage() && files.term().isEmpty()) {
            // It must never vote again under an id whose votes it has lost. Its journal may be the last one.
            Path aside = directory.resolve("damaged-" + identity.peer());
            boolean kept = Files.exists(files.directory());
            if (kept) {
                DurableFiles.rename(files.directory(), aside);
            }
            warn("the replica in " + files.directory() + " is incomplete, so this node starts again as an empty one"
                    + (kept ? ", and keeps the files in " + aside : "")
                    + "; if it was a voter, run 'trunkline voter replace'");
            become(new PeerIdentity(GroupPeer.newId(), identity.group(), false));
        }
    }

    /** Due once the replica has started. */
    public void noteStorage() throws IOException {
        if (!identity.hasStorage()) {
            become(new PeerIdentity(identity.peer(), identity.group(), true));
        }
    }

    /** Due once a voter that was removed has deleted its replica. The node takes a new id. */
    public void leaveVoters(VoterGroup remaining) throws IOException {
        become(new PeerIdentity(GroupPeer.newId(), remaining, false));
    }

    public void remember(VoterGroup group) throws IOException {
        if (!group.equals(identity.group())) {
            become(new PeerIdentity(identity.peer(), group, identity.hasStorage()));
        }
    }

    private void become(PeerIdentity next) throws IOException {
        identity = next.write(directory);
        announcer.run();
    }
}
