package io.trunkline.mux.internal.connectivity;

import java.util.List;
import org.jgroups.Address;
import org.jgroups.ViewId;

/** What members exchange to learn whether a link works both ways. Nothing is retransmitted. */
sealed interface ProbeMessage {
    /** The members whose physical addresses the recipient may need next. */
    List<Address> introduced();

    /**
     * Asks for a {@link Reply}.
     *
     * @param sentMillis by the sender's clock, which nobody else interprets
     * @param candidates the members of a proposed merge, which the recipient is to probe too
     */
    record Request(long sentMillis, ViewId view, List<Address> candidates) implements ProbeMessage {
        @Override
        public List<Address> introduced() {
            return candidates;
        }
    }

    /**
     * Says how the sender sees the group.
     *
     * @param sentMillis that of the request
     * @param members those of {@code view}; empty if the request named the same view
     * @param unreachable the members of the view that have missed the sender's last few requests
     * @param lost those that have missed them for the failure timeout
     * @param reached those of the request's candidates that reply to the sender
     */
    record Reply(
            long sentMillis,
            ViewId view,
            List<Address> members,
            List<Address> unreachable,
            List<Address> lost,
            List<Address> reached)
            implements ProbeMessage {
        @Override
        public List<Address> introduced() {
            return members;
        }
    }
}
