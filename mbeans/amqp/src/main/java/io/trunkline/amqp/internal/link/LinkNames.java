package io.trunkline.amqp.internal.link;

import io.trunkline.amqp.internal.login.ClientIdentity;
import io.trunkline.amqp.internal.socket.ConnectionExecutor;
import io.trunkline.security.spi.Caller;
import java.util.HashMap;
import java.util.Map;

/** The names of a connection's links. A new link takes its name from an older one of the same user and container. */
public final class LinkNames {
    public record Key(String user, String container, AmqpLink.Name name) {}

    private final ClientIdentity client;
    private final ConnectionExecutor executor;
    private final Map<AmqpLink.Name, AmqpLink> ofConnection = new HashMap<>();
    private final Map<Key, AmqpLink> ofNode;

    public LinkNames(ClientIdentity client, ConnectionExecutor executor, Map<Key, AmqpLink> ofNode) {
        this.client = client;
        this.executor = executor;
        this.ofNode = ofNode;
    }

    /**
     * Goes on once the older link has let go of its destination. The consumers of a shared subscription may have one name
     * on several connections, since that name is what they share it by.
     */
    void claim(AmqpLink link, boolean sharesSubscription, Runnable next) {
        AmqpLink here = ofConnection.put(link.name, link);
        if (here != null) {
            here.yieldName();
        }
        AmqpLink elsewhere =
                sharesSubscription || client.caller().container().isEmpty() ? null : ofNode.put(key(link), link);
        if (elsewhere == null) {
            next.run();
            return;
        }
        executor.suspendUntil(elsewhere.executor.submit(elsewhere::yieldName), (done, failure) -> {
            if (!link.isEnded()) {
                next.run();
            }
        });
    }

    void release(AmqpLink link) {
        ofConnection.remove(link.name, link);
        ofNode.remove(key(link), link);
    }

    private Key key(AmqpLink link) {
        Caller caller = client.caller();
        return new Key(caller.user(), caller.container(), link.name);
    }
}
