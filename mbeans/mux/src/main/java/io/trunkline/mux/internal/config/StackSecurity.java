package io.trunkline.mux.internal.config;

import io.trunkline.mux.internal.config.StackDefinition.Layer;
import io.trunkline.mux.internal.config.draft.XmlTag;
import io.trunkline.mux.spi.ConfigurationException;
import io.trunkline.mux.spi.StackSecret;
import io.trunkline.mux.spi.StackTls;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jgroups.protocols.BPING;
import org.jgroups.protocols.BasicTCP;
import org.jgroups.protocols.FD_SOCK;
import org.jgroups.protocols.FD_SOCK2;
import org.jgroups.protocols.MPING;
import org.jgroups.protocols.PING;
import org.jgroups.protocols.SHARED_LOOPBACK;
import org.jgroups.protocols.TP;
import org.jgroups.protocols.UDP;
import org.jgroups.stack.Protocol;

/**
 * Changes the protocols of a stack as {@link StackTls} or {@link StackSecret} requires, when the stack is opened. The file
 * and its dump stay as they are. JGroups' {@code UDP} and {@code TCP_NIO2} have no TLS, so under TLS our transport takes
 * their address and port. Multicast discovery stays in its group, since its datagrams only say where to connect.
 */
final class StackSecurity {
    private static final System.Logger LOG = System.getLogger(StackSecurity.class.getName());
    private static final Pattern ANY_TRANSPORTS =
            Pattern.compile("(bind|external)_(addr|port)|port_range|level|thread_pool\\..*|bundler\\.max_size");
    private static final Pattern MULTICAST = Pattern.compile("mcast_addr|mcast_port|ip_ttl");

    private static final Pattern OWN_SOCKETS = Pattern.compile("STOMP|STATE_SOCK|RELAY\\d?");

    private StackSecurity() {}

    static List<Layer> withSecret(StackSecret secret, List<Layer> layers) {
        Class<? extends Protocol> encryption = secret.encryption();
        if (layers.stream()
                .anyMatch(layer ->
                        layer.is(secret.transport()) || layer.is(SHARED_LOOPBACK.class) || layer.is(encryption))) {
            return layers;
        }
        // These two have sockets of their own, and hand any datagram to the protocols above them.
        int above = layers.size();
        while (above > 1
                && !layers.get(above - 1).is(MPING.class)
                && !layers.get(above - 1).is(BPING.class)) {
            above--;
        }
        List<Layer> secured = new ArrayList<>(layers);
        secured.add(above, layer(encryption, Map.of()));
        return secured;
    }

    static List<Layer> withTls(StackTls<?> tls, String stack, List<Layer> layers) {
        Layer bottom = layers.get(0);
        List<Layer> secured = new ArrayList<>(List.of(transportFor(tls.transport(), stack, bottom)));
        for (Layer layer : layers.subList(1, layers.size())) {
            if (OWN_SOCKETS.matcher(layer.type().getSimpleName()).matches()) {
                throw new ConfigurationException(
                        "this node has a certificate, and %s of stack '%s' cannot use TLS; remove it"
                                .formatted(layer.tag().name(), stack));
            }
            if (layer.is(PING.class) && (layer.type() != PING.class || bottom.is(UDP.class))) {
                // PING needs a transport that multicasts, and its subclasses hand any datagram to the stack.
                var group = new HashMap<>(Map.of("mcast_addr", "228.8.8.8", "mcast_port", "7600"));
                group.putAll(matching(layer.is(MPING.class) ? layer : bottom, MULTICAST));
                secured.add(layer(tls.discovery(), group));
            } else if (!layer.is(FD_SOCK.class) && !layer.is(FD_SOCK2.class)) {
                // Those two have plain ports of their own, and the transport does their job.
                secured.add(layer);
            }
        }
        List<String> replaced = layers.stream()
                .filter(layer -> secured.stream().noneMatch(kept -> kept.type() == layer.type()))
                .map(layer -> layer.tag().name())
                .toList();
        if (!replaced.isEmpty()) {
            LOG.log(Level.INFO, () -> "stack '%s' uses TLS, through %s in place of %s"
                    .formatted(stack, tls.transport().getSimpleName(), String.join(" and ", replaced)));
        }
        return secured;
    }

    private static Layer transportFor(Class<? extends TP> transport, String stack, Layer bottom) {
        if (bottom.is(transport) || bottom.is(SHARED_LOOPBACK.class)) {
            // The diagnostics port has no TLS, and runs operations.
            Map<String, String> attributes = new HashMap<>(bottom.tag().attributes());
            attributes.put("diag.enabled", "false");
            return layer(bottom.type(), attributes);
        }
        if (bottom.is(BasicTCP.class) || bottom.is(UDP.class)) {
            return layer(transport, matching(bottom, ANY_TRANSPORTS));
        }
        throw new ConfigurationException("this node has a certificate, and %s of stack '%s' cannot use TLS; use %s"
                .formatted(bottom.tag().name(), stack, transport.getName()));
    }

    /** A node sets the property. It warns and does not refuse, since stack files have always been free to do this. */
    static void warnIfExposed(String stack, TP made) {
        InetAddress address = made.getBindAddress();
        if ("false".equals(System.getProperty("trunkline.insecure"))
                && address != null
                && !address.isLoopbackAddress()) {
            LOG.log(
                    Level.WARNING,
                    () ->
                            "stack '%s' listens on %s without TLS, so only the cluster's secret protects it; see 'trunkline tls'"
                                    .formatted(stack, address.getHostAddress()));
        }
    }

    static <T extends TP> void giveCredentials(StackTls<T> tls, TP made) {
        if (tls.transport().isInstance(made)) {
            tls.secure().accept(tls.transport().cast(made));
        }
    }

    private static Map<String, String> matching(Layer layer, Pattern names) {
        Map<String, String> attributes = new HashMap<>(layer.tag().attributes());
        attributes.keySet().removeIf(names.asMatchPredicate().negate());
        return attributes;
    }

    private static Layer layer(Class<? extends Protocol> type, Map<String, String> attributes) {
        return new Layer(type, new XmlTag(type.getName(), attributes, List.of()));
    }
}
