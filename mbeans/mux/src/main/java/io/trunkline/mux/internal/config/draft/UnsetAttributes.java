package io.trunkline.mux.internal.config.draft;

import io.trunkline.base.spi.xml.ExpansionException;
import java.util.regex.Pattern;
import org.jgroups.protocols.FD_SOCK2;
import org.jgroups.protocols.TP;
import org.jgroups.stack.Protocol;

/**
 * JGroups leaves out an attribute whose property is not set, and files rely on that. So do we, unless the stack would
 * then be less secure than its author meant, or look for its members in another place.
 *
 * <p>So these are never dropped: all attributes of an authenticating or encrypting protocol, TLS settings, users,
 * passwords, keys, the address of a listening socket, and attributes such as {@code initial_hosts}. The {@code
 * bind_addr} of the transport and of FD_SOCK2 is dropped, since it then gets the node's address.
 */
public final class UnsetAttributes {
    private static final Pattern SECURITY_PROTOCOL = Pattern.compile("(?i)auth|encrypt|key_?exchange|sasl|ssl|tls");
    private static final Pattern SECURITY_ATTRIBUTE = Pattern.compile(
            "(?i)auth|crypt|cipher|cert|key|trust|secur|secret|sasl|ssl|tls|https|user|acl|filter|allow|socket_factory"
                    + "|hook|policies|membership_change_policy|max_length|^diag\\.enable|(bind|receive)_.*interface");
    private static final Pattern MEMBERS_ATTRIBUTE = Pattern.compile(
            "initial_hosts|gossip_router_hosts|dns_query|connection_url|location|bucket_name|container|namespace|labels");

    private UnsetAttributes() {}

    /** Drops and reports the optional attributes whose properties are not set. */
    public static void drop(ProtocolDraft protocol, StackFindings findings) {
        protocol.settings.replaceAll((attribute, setting) -> {
            ExpansionException unresolved = setting.unresolved();
            if (unresolved == null
                    || !unresolved.isUnset()
                    || !whyKept(protocol, attribute).isEmpty()) {
                return setting;
            }
            findings.translation(
                    setting.place(), protocol.name + "." + attribute + " dropped: " + unresolved.getMessage());
            return setting.dropped();
        });
    }

    /** A sentence to end a message with; empty if the attribute may be dropped. */
    public static String whyKept(ProtocolDraft protocol, String attribute) {
        if (guardsSecurity(protocol, attribute)) {
            return ". An attribute that guards security is never dropped";
        }
        return MEMBERS_ATTRIBUTE.matcher(attribute).matches()
                ? ". Without this attribute the stack would not find its members"
                : "";
    }

    private static boolean guardsSecurity(ProtocolDraft protocol, String attribute) {
        for (Class<?> type = protocol.type; type != null && type != Protocol.class; type = type.getSuperclass()) {
            if (SECURITY_PROTOCOL.matcher(type.getSimpleName()).find()) {
                return true;
            }
        }
        // These two get the node's address instead. Any other socket might listen on every interface.
        boolean completed = attribute.equals("bind_addr") && (protocol.is(TP.class) || protocol.is(FD_SOCK2.class));
        return XmlTag.isSecret(attribute)
                || SECURITY_ATTRIBUTE.matcher(attribute).find()
                || (attribute.endsWith("bind_addr") && !completed);
    }
}
