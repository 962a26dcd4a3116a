package io.trunkline.mux.internal.wire;

import java.util.List;
import org.jgroups.ViewId;

/**
 * The id that one host has given to a list of hosts.
 *
 * @param hosts a digest of the list
 * @param interim digests of the views that lead up to this one, which have the numbers just below its own
 */
public record NumberedView(ViewId id, long hosts, List<Long> interim) {
    /** The number of an interim view, or 0 if it has none. */
    public long numberOf(long digest) {
        int index = interim.indexOf(digest);
        return index < 0 ? 0 : id.getId() - interim.size() + index;
    }
}
