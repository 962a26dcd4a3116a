package io.trunkline.benchmarks;

import io.trunkline.mux.JChannelFactory;
import org.jgroups.JChannel;
import org.jgroups.fork.ForkChannel;

/** What is measured, and how a member of it is set up. */
enum Contender {
    TRUNKLINE("Trunkline", "", false),
    FORK_TCP("ForkChannel on TCP", PeerStack.TCP, true),
    FORK_NIO("ForkChannel on TCP_NIO2", PeerStack.NIO, true),
    BARE_TCP("JChannel on TCP", PeerStack.TCP, false),
    BARE_NIO("JChannel on TCP_NIO2", PeerStack.NIO, false),
    BARE_TCP_DIRECT("JChannel on TCP, no bundler or pool", PeerStack.TCP_DIRECT, false),
    BARE_VIRTUAL("JChannel on VirtualMulticast", "io.trunkline.transport.VirtualMulticast", false);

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
        JChannel main = PeerStack.open(transport, forked ? "<FORK/>" : "");
        if (!forked) {
            return service -> main;
        }
        main.connect("benchmark");
        return service -> new ForkChannel(main, "services", service);
    }
}
