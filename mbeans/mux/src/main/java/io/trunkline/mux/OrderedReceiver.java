package io.trunkline.mux;

import org.jgroups.Message;
import org.jspecify.annotations.Nullable;

/**
 * A receiver of an ordered service that gives each multicast a result. The sender gets the result of its own host from {@link
 * MuxChannel#sendAndWait} or {@link MuxChannel#submit}, so a result is never serialized.
 */
public interface OrderedReceiver extends MuxReceiver {
    /**
     * Applies one message to the state. Every host must reach the same state, so use nothing but the message and the state: no
     * clock and no random numbers. To turn a request down, return a result that says so. An exception stops this host.
     */
    @Nullable
    Object apply(Message message);

    @Override
    default void receive(Message message) {
        apply(message);
    }
}
