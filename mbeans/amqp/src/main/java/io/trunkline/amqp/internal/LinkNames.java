package io.trunkline.amqp.internal;

import io.trunkline.security.spi.Caller;
import java.util.HashMap;
import java.util.Map;

/** The names of a connection's links. A new link takes its name from an older one of the same user and container. */
final class LinkNames {
    record Key(String user, String container, Link.Name name) {}

    private final Connection connection;
    private final Map<Link.Name, Link> ofConnection = new HashMap<>();
    private final Map<Key, Link> ofNode;

    LinkNames(Connection connection) {
        this.connection = connection;
        ofNode = connection.shared.containers().links;
    }

    /**
     * Goes on once the older link has let go of its destination. The consumers of a shared subscription may have one name
     * on several connections, since that name is what they share it by.
     */
    void claim(Link link, boolean sharesSubscription, Runnable next) {
        Link here = ofConnection.put(link.name, link);
        if (here != null) {
            here.yieldName();
        }
        Link elsewhere =
                sharesSubscription || connection.caller().container().isEmpty() ? null : ofNode.put(key(link), link);
        if (elsewhere == null) {
            next.run();
            return;
        }
        connection.wire.suspendUntil(elsewhere.connection.wire.submit(elsewhere::yieldName), (done, failure) -> {
            if (!link.isEnded()) {
                next.run();
            }
        });
    }

    void release(Link link) {
        ofConnection.remove(link.name, link);
        ofNode.remove(key(link), link);
    }

    private Key key(Link link) {
        Caller caller = connection.caller();
        return new Key(caller.user(), caller.container(), link.name);
    }
}
