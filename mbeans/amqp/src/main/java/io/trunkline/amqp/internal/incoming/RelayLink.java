package io.trunkline.amqp.internal.incoming;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.amqp.internal.limits.LinkQuota;
import io.trunkline.amqp.internal.mapping.RefusalException;
import io.trunkline.amqp.internal.mapping.Termini;
import io.trunkline.messaging.spi.address.AddressSpace;
import io.trunkline.messaging.spi.link.Attach.Wants;
import io.trunkline.messaging.spi.message.Message;
import io.trunkline.messaging.spi.outcome.EndCause;
import io.trunkline.messaging.spi.outcome.LinkError;
import io.trunkline.security.spi.Right;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.qpid.protonj2.types.messaging.Target;
import org.apache.qpid.protonj2.types.transport.Attach;

/**
 * The anonymous relay: a link without a target, whose messages each go where their {@code to} says.
 *
 * <p>A message that cannot go there is rejected with the error that an attach would get, and its delivery-tag in the
 * error's info. In a transaction, the rest can still commit if that error is not-found or unauthorized-access. An
 * unknown outcome for any address closes the whole link.
 */
public final class RelayLink extends IncomingLink {
    /** The most messages that the client has credit for or awaits outcomes of. */
    private static final int WINDOW = 1024;

    /** Beyond so many destinations, those with nothing on its way are let go, the least recently used first. */
    private static final int KEPT_ROUTES = 64;

    private static final byte[] JMS_KIND = "x-opt-jms-dest".getBytes(UTF_8);

    private record Key(String address, Wants wants) {}

    private final Map<Key, Route> routes = new LinkedHashMap<>(16, 0.75f, true);
    private final Set<Route> touched = new LinkedHashSet<>();
    private final LinkQuota quota;
    private final AtomicInteger deletedTemporaries;
    private int unanswered;

    /** An inner link. It counts as one of the listener's until it has been both resolved and let go. */
    private final class Route implements DestinationPublisher.Owner {
        final Key key;
        final DestinationPublisher publisher;
        private final int deletedBefore = deletedTemporaries.get();
        private boolean resolving = true;
        private boolean kept = true;

        Route(Key key) {
            this.key = key;
            publisher = new DestinationPublisher(context.publishers(), incoming, RelayLink.this, this, false);
            publisher.aimAt(key.address());
        }

        @Override
        public void attached() {
            update(false, kept);
        }

        @Override
        public void progressed(int answered, int moreCredit) {
            unanswered -= answered;
            grant(answered);
            if (moreCredit > 0 && kept) {
                touched.add(this);
            }
        }

        @Override
        public void closed(LinkError error) {
            routes.remove(key, this);
            update(false, false);
        }

        /** A temporary store loses its address at once, and closes its links a moment later. */
        boolean mayBeStale() {
            return key.address().startsWith(AddressSpace.DYNAMIC_PREFIX) && deletedBefore != deletedTemporaries.get();
        }

        void letGo(EndCause cause) {
            update(resolving, false);
            publisher.finish(cause);
        }

        private void update(boolean stillResolving, boolean stillKept) {
            if ((resolving || kept) && !stillResolving && !stillKept) {
                quota.forget(true);
            }
            resolving = stillResolving;
            kept = stillKept;
        }
    }

    public RelayLink(Context context, IncomingSession incoming, int handle, Attach request) {
        super(context, incoming, handle, request);
        quota = context.link().quota();
        deletedTemporaries = context.counters().deletedTemporaries;
    }

    @Override
    Runnable prepareTarget(Attach request, Attach answer) {
        answer.setTarget(new Target());
        return () -> {
            begin();
            grant(WINDOW);
        };
    }

    @Override
    boolean namesTags() {
        return true;
    }

    /** Qpid JMS does not wait for outcomes in a transaction, and would commit the rest without a word. */
    @Override
    boolean sparesTransaction(LinkError rejection) {
        return !client.isQpidJms()
                && (rejection.condition().equals("amqp:not-found")
                        || rejection.condition().equals("amqp:unauthorized-access"));
    }

    @Override
    void accept(IncomingDelivery delivery, Message message) {
        try {
            Route route = route(key(message));
            if (route.publisher.add(delivery, message)) {
                unanswered++;
                touched.add(route);
            }
        } catch (RefusalException e) {
            reject(delivery, e.error());
        }
    }

    /** The JMS mapping numbers a queue, a topic, a temporary queue and a temporary topic from 0. */
    private static Key key(Message message) throws RefusalException {
        if (!(message.field(Message.Field.TO) instanceof String to)) {
            throw RefusalException.invalid("a message on a link without a target needs an address in 'to'");
        }
        int kind = message.annotation(JMS_KIND) instanceof Number number ? number.intValue() : -1;
        Wants wants =
                switch (kind) {
                    case 0, 2 -> Wants.QUEUE;
                    case 1, 3 -> Wants.CHANNEL;
                    default -> Wants.ANY;
                };
        return new Key(Termini.address(to, kind == 2 || kind == 3), wants);
    }

    private Route route(Key key) throws RefusalException {
        Optional<LinkError> refusal = client.refusal(Right.PUBLISH, key.address());
        if (refusal.isPresent()) {
            throw new RefusalException(refusal.get());
        }
        Route route = routes.get(key);
        if (route != null && route.mayBeStale() && route.publisher.isIdle()) {
            routes.remove(key);
            route.letGo(EndCause.NODE);
            route = null;
        }
        if (route == null) {
            keepAtMost(KEPT_ROUTES - 1);
            if (!quota.tryCount()) {
                throw new RefusalException(quota.refusal());
            }
            route = new Route(key);
            routes.put(key, route);
            var wanted = io.trunkline.messaging.spi.link.Attach.to(key.address(), key.wants(), client.caller());
            context.link().addresses().attach(wanted, route.publisher);
        }
        return route;
    }

    /** Only an idle route goes, so a new one to the same address cannot overtake it. */
    private void keepAtMost(int count) {
        for (Iterator<Route> all = routes.values().iterator(); routes.size() > count && all.hasNext(); ) {
            Route route = all.next();
            if (route.publisher.isIdle()) {
                all.remove();
                route.letGo(EndCause.NODE);
            }
        }
    }

    @Override
    void handOver() {
        touched.forEach(route -> route.publisher.handOver());
        touched.clear();
        keepAtMost(KEPT_ROUTES);
    }

    @Override
    boolean awaitsOutcomes() {
        return unanswered > 0;
    }

    @Override
    void letGo(EndCause cause) {
        routes.values().forEach(route -> route.letGo(cause));
        routes.clear();
        touched.clear();
    }
}
