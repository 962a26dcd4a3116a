package io.trunkline.mux.internal.factory;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.MuxChannel;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jgroups.BytesMessage;
import org.jgroups.Message;

/** A registered factory with a stack file of its own, driven as an operator does: by saving files and over JMX. */
final class Site implements AutoCloseable {
    static final String USUAL_NAME = "jgroups.mux:name=Multiplexer";
    private static final Set<Integer> TAKEN = new HashSet<>();

    final JChannelFactory factory = new JChannelFactory();
    final Path file;
    private final MBeanServer server;
    private final ObjectName name;

    Site(MBeanServer server, String name, Path file, String... stacks) throws Exception {
        this.server = server;
        this.name = new ObjectName(name);
        this.file = file;
        save(stacks);
        server.registerMBean(factory, this.name);
        set("MultiplexerConfig", file.toString());
        call("create");
    }

    static int freePort() throws IOException {
        while (true) {
            try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
                if (TAKEN.add(socket.getLocalPort())) {
                    return socket.getLocalPort();
                }
            }
        }
    }

    /** A stack on a port, which looks for members on another. */
    static String stack(String name, int port, int seed) {
        return """
        <stack name="%s"><config>
          <TCP bind_addr="127.0.0.1" bind_port="%d" port_range="0"/>
          <TCPPING initial_hosts="127.0.0.1[%d]" port_range="0"/>
          <MERGE3 min_interval="500ms" max_interval="1s"/>
          <pbcast.NAKACK2 use_mcast_xmit="false" xmit_interval="100ms"/>
          <UNICAST3 xmit_interval="100ms"/>
          <pbcast.STABLE/>
          <pbcast.GMS join_timeout="200ms" print_local_addr="false"/>
        </config></stack>
        """.formatted(name, port, seed);
    }

    static String stack(String name) throws IOException {
        int port = freePort();
        return stack(name, port, port);
    }

    static String document(String... stacks) {
        return "<protocol_stacks>" + String.join("", stacks) + "</protocol_stacks>";
    }

    static void assertCarries(MuxChannel from, MuxChannel to, String text) throws Exception {
        from.send(new BytesMessage(null, text.getBytes(UTF_8)));
        Message message = to.receive(20_000);
        assertThat(message).isNotNull();
        assertThat(new String(message.getArray(), message.getOffset(), message.getLength(), UTF_8))
                .isEqualTo(text);
    }

    void save(String... stacks) throws IOException {
        Files.move(
                Files.writeString(file.resolveSibling("draft"), document(stacks)),
                file,
                StandardCopyOption.ATOMIC_MOVE);
    }

    MuxChannel connect(String stack, String id) throws Exception {
        return factory.createMultiplexerChannel(stack, id).connect();
    }

    Object get(String attribute) throws JMException {
        return server.getAttribute(name, attribute);
    }

    List<String> list(String attribute) throws JMException {
        return List.of((String[]) get(attribute));
    }

    void set(String attribute, Object value) throws JMException {
        server.setAttribute(name, new Attribute(attribute, value));
    }

    Object call(String operation) throws JMException {
        return server.invoke(name, operation, null, null);
    }

    void restart(String stack) throws JMException {
        server.invoke(name, "restartStack", new Object[] {stack}, new String[] {String.class.getName()});
    }

    List<String> mbeans(String pattern) throws JMException {
        return server.queryNames(new ObjectName(pattern), null).stream()
                .map(ObjectName::toString)
                .sorted()
                .toList();
    }

    @Override
    public void close() throws JMException {
        factory.destroy();
        server.unregisterMBean(name);
    }
}
