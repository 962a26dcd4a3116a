package io.trunkline.mux;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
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
 * <p>MuxChannels come from a {@link JChannelFactory}. This class is not for extension outside Trunkline.
 *
 * <h2>Views</h2>
 *
 * <p>A view has the same id on all its members. Ids only rise, also over a merge, a reconnect and a restart of the stack.
 * They may skip numbers, and two views in a row may have the same members. A host that does not answer delays a view by
 * about half a second. After a merge, the view is a {@link MergeView} whose subgroups are the sides. A group call stops
 * waiting for a member that leaves the view.
 *
 * <h2>Messages</h2>
 *
 * <p>Multicasts arrive in the order that each sender sent them, and so do unicasts. A member receives its own multicasts.
 * A unicast to a member that does not run the service is dropped.
 *
 * <p>Callbacks run one at a time, except for {@code OOB} messages, with the context class loader that was current when
 * the MuxChannel was created. An exception from a callback is logged and counted, and the next message follows. A
 * callback that makes a synchronous call blocks its own inbox. Flag such a call {@code OOB} if it also goes to this
 * member, or to one that may call back. Replies overtake the inbox and need no credit.
 *
 * <p>A send waits while the slowest receiver is a full window behind. A send from a callback never waits. It uses an
 * overdraft, during which this member slows its own senders, and throws {@link ServiceBacklogException} after that.
 *
 * <p>{@code disconnect()} and {@code close()} send what is waiting, and drop what has arrived but is not delivered. A host
 * that saves its state delivers that first. So does a restart of the stack, for up to {@code TransferTimeoutMillis}.
 *
 * <h2>Flags</h2>
 *
 * <ul>
 *   <li>{@code OOB} overtakes the inbox. {@code DONT_BUNDLE} leaves at once. {@code DONT_LOOPBACK} skips the sender.
 *   <li>{@code NO_FC} and {@code DONT_BLOCK} use the overdraft, like a send from a callback.
 *   <li>{@code RSVP} waits until every addressee has consumed the message or left the view. In a callback, it waits only
 *       until the message has arrived. After 10 s it throws {@link IllegalStateException}, but may still be delivered.
 *   <li>{@code RSVP_NB}, {@code NO_RELIABILITY}, {@code NO_TOTAL_ORDER}, {@code NO_RELAY} and {@code SKIP_BARRIER} change
 *       nothing. Every message is reliable, and {@link #startFlush} holds them all.
 * </ul>
 *
 * <h2>Ordered services</h2>
 *
 * <p>After {@link #registerForOrder()}, or on a stack with {@code SEQUENCER}, every multicast goes through the voters' log, whatever
 * its flags. Views, unicasts and the replies of dispatchers still use the stack. These things differ:
 *
 * <ul>
 *   <li>Views and unicasts are not ordered with multicasts, and a multicast may come from a member that is not in the view. Only
 *       multicasts may change the state. An anycast is a set of unicasts.
 *   <li>A host that connects gets the last snapshot and then every later multicast, also after a restart of all nodes. Messages are
 *       therefore delivered again, and the side effects and sends of {@code receive} repeat. A service without state begins at the
 *       log's end, and misses nothing once it is ready. Unicasts wait until the host {@link #isReady()}.
 *   <li>A receiver that throws stops this host, and so does a message that cannot be read. The channel disconnects, {@link
 *       MuxReceiver#stopped} is called, and sends throw {@link WriteRefusedException} until the next {@code connect()}. A dispatcher
 *       passes a method's exception to a caller that waits, and the host goes on. An {@code Error}, a missing method, and an
 *       exception that nobody waits for stop the host.
 *   <li>A send waits while no leader is in reach or the host is not ready, and throws {@link WriteRefusedException} if that takes too
 *       long. Its return does not mean that the message is stored; {@link #sendAndWait} and {@code RSVP} wait until this host has
 *       applied it. In a callback, {@code RSVP} waits for nothing.
 *   <li>A multicast with {@code DONT_LOOPBACK}, {@code setDiscardOwnMessages(true)} or a call's exclusion list is refused, since the
 *       replicas would differ. Multicasts are delivered one by one, in the inbox, also with {@code OOB}.
 *   <li>Multicasts go on during {@link #startFlush} and after a pause. {@link #barrier()} brings a host up to date. A merge changes
 *       no state, and {@link #getState(Address, long)} ignores its provider. A group call may get no answer from a host that is joining.
 *   <li>After {@link #prepareToClose()}, the state may be cleared. Results, barriers and {@code RSVP} are then refused to
 *       all threads but its caller, and other members' calls get an exception from this host.
 *   <li>The log belongs to the factory's ObjectName, the stack and the id, so these must be the same on every node.
 *   <li>The multicasts of a host that runs the same id unordered are dropped and counted.
 * </ul>
 *
 * <p>To make a service with state ordered, undeploy it everywhere, and deploy it first on the node that stopped last. That node's
 * saved state begins the log, and its file is then set aside. A host stops instead of beginning the log if it knows that another
 * node has later state. A service that is no longer ordered does not get its state from the log.
 *
 * <h2>Inherited methods that differ</h2>
 *
 * <ul>
 *   <li>{@code addAddressGenerator} sets the service's address in its views and messages, but not in {@link
 *       #getClusterView()}. The address must be a {@code UUID}, {@code FlagsUUID} or {@code ExtendedUUID}.
 *   <li>{@code setName} with a name other than the node's gives the service its own address. It throws while connected.
 *   <li>{@code Receiver.receive(MessageBatch)} gets the messages that travelled together. A single message goes to {@code
 *       receive(Message)} if the receiver has that too. An {@code UpHandler} gets single messages, and events for views,
 *       suspicions and state.
 *   <li>{@code getProtocolStack}, {@code getProperties} and {@code dumpStats} show the shared stack. Before its first
 *       service connects, {@code getTransport()} returns null and protocols cannot be added or removed. Looking up a
 *       protocol then makes the member join the group, but not the service.
 *   <li>{@code down(Event)} answers only questions about addresses and merges. Other events, and {@code up}, throw {@link
 *       UnsupportedOperationException}.
 * </ul>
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
     * Joins the service. The stack's first service also joins the group. On return the receiver has had its first view, and the
     * service will miss no later multicast from any member of that view. It does not wait for state. It throws
     * if the service's saved state cannot be read, or if the service is ordered and the node knows of no voters.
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
     * Asks for state to be passed to {@link Receiver#setState} after each connect, and after each merge that this member's
     * side loses. Services that register before any of them connects share one flush. A failed transfer is retried at
     * intervals that grow to 30 s. After a restart of the stack, the service continues with its state in memory.
     *
     * <p>{@link Receiver#getState} runs between two deliveries. Its snapshot covers only multicasts that are not {@code
     * OOB}. A joiner gets other messages once it is ready. A call whose effect came with the state is answered with null.
     *
     * @throws IllegalStateException if the channel is connected; use {@link #getState(Address, long)} then
     */
    public abstract MuxChannel registerForState();

    /**
     * Makes this an ordered service. Its multicasts go through the voters' log, and every host delivers them in one order, once a
     * majority has synced them. It has state if it registers for state, or if its receiver has {@code getState} and {@code setState}.
     * A receiver that is set after the connect counts from the first {@link #getState(Address, long)}.
     *
     * @throws IllegalStateException if the channel is connected and not ordered
     */
    public abstract MuxChannel registerForOrder();

    /** Whether it has registered for order, or its stack asks for total order. */
    public abstract boolean isOrdered();

    /**
     * Multicasts on an ordered service, and waits until this host has applied the message.
     *
     * @return what this host's {@link OrderedReceiver} returned, or null from any other receiver
     * @throws WriteRefusedException if the message will never be applied
     * @throws UnknownOutcomeException if it may have been applied, or may still be
     */
    public abstract @Nullable Object sendAndWait(Message message) throws InterruptedException;

    /**
     * Like {@link #sendAndWait}, but it waits only as {@code send} does, and the future has the outcome. The future completes on the
     * thread of the callbacks, so what depends on it must not block.
     */
    public abstract CompletableFuture<@Nullable Object> submit(Message message) throws InterruptedException;

    /**
     * Waits until this host of an ordered service has applied every multicast that any host had applied before the call. A read of
     * the state that follows is linearizable. It throws as {@link #sendAndWait} does.
     */
    public abstract void barrier() throws InterruptedException;

    /**
     * Fetches state now, without retries, and returns when it is installed. It returns at once if this host already has
     * the winning state. A service that has not registered for state gets its saved state at the first call. A host that
     * neither registers nor calls this saves nothing and is given nothing, so do one of these on every host.
     *
     * @param provider the host to ask, or null for the oldest that has the winning state
     * @param timeoutMillis how long the transfer may go without progress; 0 for the factory's setting
     * @throws StateTransferException if the transfer fails; nothing of a broken download is installed
     */
    @Override
    public abstract MuxChannel getState(@Nullable Address provider, long timeoutMillis) throws Exception;

    /**
     * Hands the state over to another host or takes a snapshot, so that the application may clear its state. Without this
     * call, the state must stay intact until {@code disconnect()} or {@code close()} returns. Messages still flow, and
     * are saved with the snapshot. A disconnect must follow. A node calls this before an MBean's {@code stop()}.
     */
    public abstract void prepareToClose();

    /** Whether the service is connected and has its state, if it wants any. Until then it receives no messages. */
    public abstract boolean isReady();

    /** Waits until {@link #isReady()}. It starts the flush at once, without the services that have not connected yet. */
    public abstract boolean awaitReady(Duration timeout) throws InterruptedException;

    /**
     * Keeps this member's state after a merge, whichever side wins. The service then reconciles the sides itself when
     * its receiver gets the {@link MergeView}. No updates are replayed. The state is still saved at a stop.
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
     * Stops all traffic on the stack. It makes all senders wait, lets every message be consumed, then calls {@link
     * MuxReceiver#block()} in every service of every member. State transfer does not need this. Traffic resumes at {@link
     * #stopFlush()}, when this MuxChannel closes, or 5 s after this member falls silent.
     *
     * @return false, with traffic flowing again, if that took too long or another flush is in force
     */
    public abstract boolean startFlush(long timeoutMillis) throws InterruptedException;

    /** Ends the flush that this member started. */
    public abstract void stopFlush();
}
