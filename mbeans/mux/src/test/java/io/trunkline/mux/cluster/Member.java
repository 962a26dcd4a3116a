package io.trunkline.mux.cluster;

import io.trunkline.mux.JChannelFactory;
import io.trunkline.mux.MembershipEvent;
import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.ServiceMXBean;
import io.trunkline.mux.StackMXBean;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.JMX;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.jgroups.Address;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.Receiver;
import org.jgroups.View;
import org.jgroups.protocols.DISCARD;
import org.jgroups.protocols.pbcast.GMS;
import org.jgroups.util.Util;

/** One factory of a {@link Cluster}, with an MBean server of its own. */
final class Member {
    final JChannelFactory factory = new JChannelFactory();
    final MBeanServer server = MBeanServerFactory.newMBeanServer();
    final List<MembershipEvent> events = new CopyOnWriteArrayList<>();
    private final List<MuxChannel> channels = new CopyOnWriteArrayList<>();
    private final Supplier<Path> stackFile;
    private boolean started;

    Member(String name, Supplier<Path> stackFile, int portOffset) {
        this.stackFile = stackFile;
        factory.setNodeName(name);
        factory.setPortOffset(portOffset);
    }

    /** Unconnected. The factory starts with its first channel, so that a test can set its attributes before. */
    MuxChannel open(String id, Receiver receiver) throws JMException {
        if (!started) {
            started = true;
            factory.setMultiplexerConfig(stackFile.get().toString());
            server.registerMBean(factory, new ObjectName("jgroups.mux:name=Multiplexer"));
            factory.create();
            factory.start();
            factory.addMembershipListener(Cluster.STACK, events::add);
        }
        MuxChannel channel = factory.createMultiplexerChannel(Cluster.STACK, id);
        channel.setReceiver(receiver);
        channels.add(channel);
        return channel;
    }

    MuxChannel connect(String id, Receiver receiver) throws Exception {
        return open(id, receiver).connect();
    }

    Object stackAttribute(String name) throws JMException {
        return server.getAttribute(stackName(), name);
    }

    ObjectName stackName() throws JMException {
        return new ObjectName("jgroups.mux:type=Stack,name=" + Cluster.STACK);
    }

    Object serviceAttribute(String id, String name) throws JMException {
        return server.getAttribute(serviceName(id), name);
    }

    private static ObjectName serviceName(String id) throws JMException {
        return new ObjectName("jgroups.mux:type=Service,stack=" + Cluster.STACK + ",name=" + id);
    }

    void forgetHost(String id, String node) throws JMException {
        JMX.newMXBeanProxy(server, serviceName(id), ServiceMXBean.class).forgetHost(node);
    }

    /** The types of the events in the stack's history. */
    List<String> history() throws JMException {
        return JMX.newMXBeanProxy(server, stackName(), StackMXBean.class).getMembershipHistory().stream()
                .map(StackMXBean.MembershipInfo::type)
                .toList();
    }

    /** Such as "JOINED B". */
    List<String> heard() {
        return events.stream().map(it -> it.type() + " " + it.memberName()).toList();
    }

    private JChannel shared() {
        return channels.get(channels.size() - 1).getProtocolStack().getChannel();
    }

    boolean isConnected() {
        return !channels.isEmpty() && shared() != null && shared().isConnected();
    }

    Address address() {
        return shared().getAddress();
    }

    View clusterView() {
        return shared().getView();
    }

    void ignore(List<Member> others) {
        DISCARD filter = shared().stack().findProtocol(DISCARD.class);
        others.stream().filter(other -> other != this).forEach(other -> filter.addIgnoreMember(other.address()));
    }

    void hearAll() {
        shared().stack().<DISCARD>findProtocol(DISCARD.class).resetIgnoredMembers();
    }

    void giveUpOn(List<Member> others) {
        GMS membership = shared().stack().findProtocol(GMS.class);
        membership.up(
                new Event(Event.SUSPECT, others.stream().map(Member::address).toList()));
    }

    /** Closes the shared channel under the multiplexer, with no word to anyone. */
    void halt() {
        try {
            Util.shutdown(shared());
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    void close() {
        factory.close();
    }
}
