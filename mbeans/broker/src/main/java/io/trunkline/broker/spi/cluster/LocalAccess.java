package io.trunkline.broker.spi.cluster;

import java.util.List;

/** The users and access lists that are in force on a node, as its cluster takes them over. */
public interface LocalAccess {
    /** For a node that belongs to a group. If that has not adopted its users yet, they stay its own until it has. */
    void expect(SharedAccess cluster);

    /** Makes sure that the group has the node's own users and lists. It blocks, and {@link #follow} is due after it. */
    void offerTo(String group, SharedAccess cluster);

    boolean isAdoptedBy(String group);

    /** Puts the group's users and lists in force, in place of all others. */
    void follow(String group, long version, List<AccessEntry> entries);
}
