package io.trunkline.mux;

import org.jgroups.Address;
import org.jgroups.Receiver;

/**
 * A receiver with the callbacks that JGroups' own lacks. They reach the receiver set on the channel, also when a
 * dispatcher handles its messages.
 */
public interface MuxReceiver extends Receiver {
    /** A core member of the stack is suspected of having failed. It need not run this service. */
    default void suspect(Address member) {}

    /** The stack is quiet, and no message arrives until {@link #unblock()}. See {@link MuxChannel#startFlush}. Ordered multicasts go on. */
    default void block() {}

    /** Messages flow again. */
    default void unblock() {}

    /**
     * The other members may have excluded this one, so the service must stop acting on its view, for example as its
     * coordinator. It is called after a pause as long as the failure timeout, before any further message is delivered,
     * and before a restart of the stack. The service may send, but receives nothing until {@link #resumed()}, other than
     * ordered multicasts.
     */
    default void suspended(String reason) {}

    /** The member is in the group again, and the service has the current view and state. */
    default void resumed() {}

    /**
     * This host of an ordered service has stopped by itself, for example because a callback threw, and the channel is
     * disconnected. The other hosts go on. {@link MuxChannel#connect()} starts it again, from the last snapshot.
     */
    default void stopped(String reason) {}
}
