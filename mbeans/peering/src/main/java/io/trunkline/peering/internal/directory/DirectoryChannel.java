package io.trunkline.peering.internal.directory;

import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.spi.NodeServices;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ForkJoinPool;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.View;
import org.jspecify.annotations.Nullable;

/** The service whose members each multicast their announcement, at every view. A node runs without it where it cannot join. */
public final class DirectoryChannel {
    private static final System.Logger LOG = System.getLogger(DirectoryChannel.class.getName());

    private static final String NOT_STARTED = "it is not started";
    private static final String CONSEQUENCE = "The node directory finds no other routers and no voters: ";

    private final JChannelFactoryMBean factory;
    private volatile String problem = NOT_STARTED;
    private volatile @Nullable Joined joined;

    private record Joined(MuxChannel channel, DirectoryMember<Address> member) implements Receiver {
        @Override
        public void viewAccepted(View view) {
            member.viewed(view.getMembers());
            announce();
        }

        @Override
        public void receive(Message message) {
            member.heard(
                    message.getSrc(),
                    message.hasArray() && message.getLength() > 0
                            ? Arrays.copyOfRange(
                                    message.getArray(), message.getOffset(), message.getOffset() + message.getLength())
                            : new byte[0]);
        }

        void announce() {
            try {
                channel.send(new BytesMessage(null, member.announcement()));
            } catch (Exception e) {
                LOG.log(Level.DEBUG, "the announcement is made again with the next view", e);
            }
        }
    }

    public DirectoryChannel(JChannelFactoryMBean factory) {
        this.factory = factory;
    }

    public boolean isJoined() {
        return joined != null;
    }

    /** Why it has not joined, or nothing. */
    public String problem() {
        return problem;
    }

    /** If it cannot, it logs the reason. */
    public void join(String stack, DirectoryMember<Address> member) throws InterruptedException {
        problem = obstacle(stack);
        if (!problem.isEmpty()) {
            LOG.log(Level.INFO, () -> CONSEQUENCE + problem);
            return;
        }
        try {
            var joining = new Joined(factory.createMultiplexerChannel(stack, NodeServices.DIRECTORY), member);
            joined = joining;
            joining.channel().setReceiver(joining);
            joining.channel().connect();
            joining.announce();
        } catch (InterruptedException e) {
            leave();
            throw e;
        } catch (Exception e) {
            // A node whose applications do not use this stack has to run without it.
            leave();
            problem = String.valueOf(e.getMessage());
            LOG.log(Level.WARNING, () -> CONSEQUENCE + problem);
        }
    }

    private String obstacle(String stack) {
        if (!List.of(factory.getStackNames()).contains(stack)) {
            return stack.isEmpty()
                    ? "its Stack is empty"
                    : "there is no stack '" + stack + "'; set the node directory's Stack";
        }
        return factory.getRole().equals("SPECTATOR") ? "the node is a spectator" : "";
    }

    /** Due when the announcement has changed. Any thread may call, since another sends. */
    public void announceAgain() {
        ForkJoinPool.commonPool().execute(() -> Optional.ofNullable(joined).ifPresent(Joined::announce));
    }

    public void leave() {
        Joined leaving = joined;
        joined = null;
        problem = NOT_STARTED;
        if (leaving != null) {
            leaving.channel().close();
        }
    }
}
