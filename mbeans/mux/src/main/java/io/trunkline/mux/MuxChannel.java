package io.trunkline.mux;

import java.time.Duration;
import org.jgroups.Address;
import org.jgroups.JChannel;
import org.jgroups.MergeView;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.StateTransferException;
import org.jgroups.View;
import org.jspecify.annotations.Nullable;

/**
 * One service's handle on a shared stack. It is a {@link JChannel}, so JGroups' {@link Receiver} and dispatchers work
 * on it, but its view holds only the members that run the same service.
 *
 * <p>Multicasts arrive in the order that each sender sent them, and so do unicasts. A member receives its own
 * multicasts. Callbacks run one at a time, out-of-band messages aside, with the context class loader that was current
 * when the channel was created. A send waits while the slowest receiver is a full window behind; a send from a callback
 * never waits, and throws {@link ServiceBacklogException} once its overdraft is spent.
 *
 * <p>Channels come from a {@link JChannelFactory}. This class is not for extension outside Trunkline.
 */
public abstract class MuxChannel extends JChannel {
    /** The largest message, in bytes. */
    public static final int MAX_MESSAGE_BYTES = 16 << 20;

    /** Creates a channel that has no protocol stack of its own. */
    protected MuxChannel() {
        super(false);
    }

    /** The service id. */
    public abstract String getServiceId();

    /** The name of the shared stack. */
    public abstract String getStackName();

    /** All members of the stack, whatever they run; null while not connected. */
    public abstract @Nullable View getClusterView();

    /**
     * Joins the service, and the stack if this is its first. On return the receiver has had its first view, and the
     * service will miss no later multicast from any member of that view. It does not wait for state.
     */
    public abstract MuxChannel connect() throws Exception;

    /**
     * The same as {@link #connect()}, and {@link #getClusterName()} then returns the given name. The stack and the service
     * id decide which channels meet, and the name does not.
     */
    @Override
    public abstract MuxChannel connect(@Nullable String group) throws Exception;

    /** Connects with a registration for state, and waits for that state. */
    @Override
    public MuxChannel connect(@Nullable String group, @Nullable Address provider, long timeoutMillis) throws Exception {
        if (!isConnected()) {
            registerForState().connect(group);
        }
        return isReady() ? this : getState(provider, timeoutMillis);
    }

    /**
     * Has state pushed to {@link Receiver#setState} after each connect, and after each merge that this member's side
     * loses. Services that register before any of them connects share one flush.
     *
     * @throws IllegalStateException if the channel is connected; use {@link #getState(Address, long)} then
     */
    public abstract MuxChannel registerForState();

    /**
     * Fetches state now, and returns once it is installed, or at once if no other host has state as good as this one's.
     *
     * @param provider the host to ask, or null for the oldest that has the winning state
     * @param timeoutMillis how long the transfer may go without progress; 0 for the factory's setting
     * @throws StateTransferException if the transfer fails; nothing of a broken download is installed
     */
    @Override
    public abstract MuxChannel getState(@Nullable Address provider, long timeoutMillis) throws Exception;

    /**
     * Makes sure of the state now, by handing it over or taking a snapshot, so that the application may take it apart
     * before it disconnects. Messages still flow, and are saved with the snapshot. A disconnect must follow. A node
     * calls this before an MBean's {@code stop()}.
     */
    public abstract void prepareToClose();

    /** Whether the service is connected and has its state, if it wants any. Until then it receives no messages. */
    public abstract boolean isReady();

    /** Waits until {@link #isReady()}, starting the flush without waiting for other services to connect. */
    public abstract boolean awaitReady(Duration timeout) throws InterruptedException;

    /**
     * Keeps this member's state after a merge, whichever side wins. The service then reconciles the sides itself when
     * its receiver gets the {@link MergeView}.
     */
    public abstract MuxChannel setMergesItself(boolean enabled);

    /**
     * Takes the next message of a channel that has no receiver. Such a channel queues its messages, and slows their
     * senders when the queue is full.
     *
     * @return null if none came in time
     */
    public abstract @Nullable Message receive(long timeoutMillis) throws InterruptedException;

    /**
     * Stops the world: makes all senders on the stack wait, lets every message be consumed, then calls {@link
     * MuxReceiver#block()} in every service of every member. State transfer does not need this.
     *
     * @return false, with traffic flowing again, if that took too long or another flush is in force
     */
    public abstract boolean startFlush(long timeoutMillis) throws InterruptedException;

    /** Ends the flush that this member started. */
    public abstract void stopFlush();
}
