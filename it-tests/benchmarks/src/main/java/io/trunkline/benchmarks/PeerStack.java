package io.trunkline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Objects;
import org.jgroups.JChannel;

/** The stack of the peers that run on plain JGroups. System properties give its address, its port and its seeds. */
public final class PeerStack {
    /** A member dials from its own address, or a black hole around that address would miss its connections. */
    private static final String SOCKETS = " tcp_nodelay=\"true\" client_bind_addr=\"${trunkline.bind.address}\"";

    public static final String TCP = "TCP" + SOCKETS;
    public static final String NIO = "TCP_NIO2 max_send_buffers=\"1024\"" + SOCKETS;

    /** As in JGroups' tcp-low-latency.xml: senders write to the socket, and receivers run on its thread. */
    static final String TCP_DIRECT = TCP + " bundler_type=\"no-bundler\" message_processing_policy=\"all-direct\"";

    private PeerStack() {}

    /** Returns an unconnected channel, with the XML of further protocols on top of its stack. */
    public static JChannel open(String transport, String top) throws Exception {
        try (InputStream template = Objects.requireNonNull(PeerStack.class.getResourceAsStream("peer-stack.xml"))) {
            String xml = new String(template.readAllBytes(), UTF_8)
                    .replace("TRANSPORT", transport)
                    .replace("</config>", top + "</config>");
            return new JChannel(new ByteArrayInputStream(xml.getBytes(UTF_8)));
        }
    }
}
