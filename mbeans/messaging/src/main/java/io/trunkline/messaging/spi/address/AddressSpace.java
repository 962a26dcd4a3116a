package io.trunkline.messaging.spi.address;

import io.trunkline.messaging.spi.link.Attach;
import io.trunkline.messaging.spi.link.Client;
import io.trunkline.messaging.spi.link.Destination;
import io.trunkline.security.spi.Caller;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The names that a node's links can attach to. As a destination it resolves each attach. */
public interface AddressSpace extends Destination {
    /** The ObjectName of the one that a node deploys. */
    String NAME = "trunkline:type=Router";

    /** How every address begins that {@link #freshAddress()} gives. First use creates nothing there. */
    String DYNAMIC_PREFIX = "_topo/";

    /** Nothing while no broker runs. */
    Optional<BrokerServices> brokerServices();

    void setBrokerServices(@Nullable BrokerServices services);

    /** An address for a dynamic node, which has never been used and cannot be guessed. */
    String freshAddress();

    void bind(String name, Destination store);

    void unbind(String name);

    /** Attaches a link, and shows it to management until the result is run. */
    default Runnable attachListed(Attach request, Client client) {
        attach(request, client);
        return () -> {};
    }

    /** Shows a client's connection to management, until the result is run. */
    default Runnable connectionOpened(Caller caller) {
        return () -> {};
    }

    /** Shows a listener that a descriptor declares to management, until the result is run. */
    default Runnable listenerOpened(String host, int port) {
        return () -> {};
    }

    /** Gets the attaches for names that are not bound. Without one they are refused. */
    void setFallback(@Nullable Destination fallback);
}
