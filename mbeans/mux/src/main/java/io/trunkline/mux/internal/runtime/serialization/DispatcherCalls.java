package io.trunkline.mux.internal.runtime.serialization;

import static java.util.Objects.requireNonNull;

import org.jgroups.EmptyMessage;
import org.jgroups.Message;
import org.jgroups.ObjectMessage;
import org.jgroups.blocks.RequestCorrelator;
import org.jgroups.conf.ClassConfigurator;
import org.jspecify.annotations.Nullable;

/** Recognises the requests and replies of JGroups' dispatchers. */
public final class DispatcherCalls {
    private static final short CORRELATOR_ID = ClassConfigurator.getProtocolId(RequestCorrelator.class);

    private DispatcherCalls() {}

    /** A subclass of the correlator may use another id, so the header is found by its class. */
    private static RequestCorrelator.@Nullable Header header(Message message) {
        if (message.getNumHeaders() == 0) {
            return null;
        }
        if (message.getHeader(CORRELATOR_ID) instanceof RequestCorrelator.Header usual) {
            return usual;
        }
        for (Object header : message.getHeaders().values()) {
            if (header instanceof RequestCorrelator.Header other) {
                return other;
            }
        }
        return null;
    }

    public static boolean isReply(Message message) {
        RequestCorrelator.Header header = header(message);
        return header != null && header.type != RequestCorrelator.Header.REQ;
    }

    public static boolean awaitsReply(Message message) {
        RequestCorrelator.Header header = header(message);
        return header != null && header.type == RequestCorrelator.Header.REQ && header.rspExpected();
    }

    /** Whether it is a group call that some of its receivers are to skip. */
    public static boolean excludesMembers(Message message) {
        return header(message) instanceof RequestCorrelator.MultiDestinationHeader group
                && group.exclusion_list != null
                && group.exclusion_list.length > 0;
    }

    /** The reply with no value to a request that {@link #awaitsReply}. */
    public static Message emptyReply(Message request) {
        return asReply(new EmptyMessage(request.getSrc()), request, RequestCorrelator.Header.RSP);
    }

    /** A reply that fails the call to which {@code part}, a request or a reply, belongs. It has no addresses. */
    public static Message failure(Message part, String problem) {
        return asReply(
                new ObjectMessage(null, new IllegalArgumentException(problem)), part, RequestCorrelator.Header.EXC_RSP);
    }

    private static Message asReply(Message reply, Message part, byte type) {
        RequestCorrelator.Header header = requireNonNull(header(part));
        return reply.putHeader(header.corrId, new RequestCorrelator.Header(type, header.req_id, header.corrId));
    }
}
