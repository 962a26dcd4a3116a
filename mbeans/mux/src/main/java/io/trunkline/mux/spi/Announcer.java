package io.trunkline.mux.spi;

import io.trunkline.mux.JChannelFactoryMBean;
import io.trunkline.mux.MuxChannel;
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

/** A service whose members each multicast what they are, at every view. A node runs without it where it cannot join. */
public final class Announcer {
    private static final System.Logger LOG = System.getLogger(Announcer.class.getName());
    private static final String NOT_STARTED = "it is not started";

    /** What announces itself, and hears the others. */
    public interface Speaker {
        byte[] announcement();

        void viewed(List<Address> members);

        /** Its own announcements come back too. */
        void heard(Address member, byte[] announcement);
    }

    private final JChannelFactoryMBean factory;
    private final String service;
    private volatile String problem = NOT_STARTED;
    private volatile @Nullable Joined joined;

    private record Joined(MuxChannel channel, Speaker speaker) implements Receiver {
        @Override
        public void viewAccepted(View view) {
            speaker.viewed(view.getMembers());
            announce();
        }

        @Override
        public void receive(Message message) {
            speaker.heard(
                    message.getSrc(),
                    message.hasArray() && message.getLength() > 0
                            ? Arrays.copyOfRange(
                                    message.getArray(), message.getOffset(), message.getOffset() + message.getLength())
                            : new byte[0]);
        }

        void announce() {
            try {
                channel.send(new BytesMessage(null, speaker.announcement()));
            } catch (Exception e) {
                LOG.log(Level.DEBUG, "the announcement is made again with the next view", e);
            }
        }
    }

    public Announcer(JChannelFactoryMBean factory, String service) {
        this.factory = factory;
        this.service = service;
    }

    public boolean isJoined() {
        return joined != null;
    }

    /** Why it has not joined, or nothing. */
    public String problem() {
        return problem;
    }

    /** If it cannot, it logs the {@code consequence} with the reason. */
    public void join(String stack, Speaker speaker, String consequence) throws InterruptedException {
        problem = obstacle(stack);
        if (!problem.isEmpty()) {
            LOG.log(Level.INFO, () -> consequence + ": " + problem);
            return;
        }
        try {
            var joining = new Joined(factory.createMultiplexerChannel(stack, service), speaker);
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
            LOG.log(Level.WARNING, () -> consequence + ": " + problem);
        }
    }

    private String obstacle(String stack) {
        if (!List.of(factory.getStackNames()).contains(stack)) {
            return stack.isEmpty() ? "its Stack is empty" : "there is no stack '" + stack + "'; set the mesh's Stack";
        }
        return factory.getRole().equals("SPECTATOR") ? "the node is a spectator" : "";
    }

    /** Due when the announcement has changed. Any thread may call, since another sends. */
    public void announceAgain() {
        ForkJoinPool.commonPool().execute(this::announce);
    }

    /** One at a time, so that the last one sent is the newest. */
    private synchronized void announce() {
        Optional.ofNullable(joined).ifPresent(Joined::announce);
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
