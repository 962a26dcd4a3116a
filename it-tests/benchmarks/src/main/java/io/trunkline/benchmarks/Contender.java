package io.trunkline.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.mux.JChannelFactory;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.Objects;
import org.jgroups.JChannel;
import org.jgroups.fork.ForkChannel;

/** What is measured, and how a member of it is set up. */
enum Contender {
    TRUNKLINE("Trunkline", "", false),
    FORK_TCP("ForkChannel on TCP", Transports.TCP, true),
    FORK_NIO("ForkChannel on TCP_NIO2", Transports.NIO, true),
    BARE_TCP("JChannel on TCP", Transports.TCP, false),
    BARE_NIO("JChannel on TCP_NIO2", Transports.NIO, false),
    BARE_TCP_DIRECT("JChannel on TCP, no bundler or pool", Transports.TCP_DIRECT, false),
    BARE_VIRTUAL("JChannel on VirtualMulticast", "io.trunkline.transport.VirtualMulticast", false);

    private static final class Transports {
        /** A member dials from its own address, or a black hole around that address would miss its connections. */
        private static final String SOCKETS = " tcp_nodelay=\"true\" client_bind_addr=\"${trunkline.bind.address}\"";

        static final String TCP = "TCP" + SOCKETS;
        static final String NIO = "TCP_NIO2 max_send_buffers=\"1024\"" + SOCKETS;

        /** As in JGroups' tcp-low-latency.xml: senders write to the socket, and receivers run on its thread. */
        static final String TCP_DIRECT = TCP + " bundler_type=\"no-bundler\" message_processing_policy=\"all-direct\"";
    }

    /** Opens unconnected channels; only a multiplexer or FORK can open more than one. */
    interface Channels {
        JChannel open(String service) throws Exception;
    }

    final String title;
    private final String transport;
    private final boolean forked;

    Contender(String title, String transport, boolean forked) {
        this.title = title;
        this.transport = transport;
        this.forked = forked;
    }

    Channels start() throws Exception {
        if (this == TRUNKLINE) {
            var factory = new JChannelFactory();
            factory.setMultiplexerConfig(System.getProperty("benchmark.stacks", "conf/stacks.xml"));
            factory.setPortOffset(Integer.getInteger("benchmark.port") - 7800);
            factory.setSpoolBytes(Long.getLong("benchmark.spool", factory.getSpoolBytes()));
            factory.start();
            return service -> factory.createMultiplexerChannel("tcp", service, Boolean.getBoolean("benchmark.state"));
        }
        JChannel main;
        try (InputStream template = Objects.requireNonNull(Contender.class.getResourceAsStream("peer-stack.xml"))) {
            String xml = new String(template.readAllBytes(), UTF_8).replace("TRANSPORT", transport);
            main = new JChannel(new ByteArrayInputStream(
                    (forked ? xml.replace("</config>", "<FORK/></config>") : xml).getBytes(UTF_8)));
        }
        if (!forked) {
            return service -> main;
        }
        main.connect("benchmark");
        return service -> new ForkChannel(main, "services", service);
    }
}
