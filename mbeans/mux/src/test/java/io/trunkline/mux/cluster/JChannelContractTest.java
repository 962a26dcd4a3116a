package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static io.trunkline.mux.cluster.Cluster.names;
import static io.trunkline.mux.cluster.Recorder.text;
import static io.trunkline.mux.cluster.Recorder.textOf;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.trunkline.mux.MuxChannel;
import io.trunkline.mux.ServiceBacklogException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jgroups.Address;
import org.jgroups.BytesMessage;
import org.jgroups.ChannelListener;
import org.jgroups.Event;
import org.jgroups.JChannel;
import org.jgroups.Message;
import org.jgroups.Receiver;
import org.jgroups.UpHandler;
import org.jgroups.blocks.atomic.CounterService;
import org.jgroups.protocols.DISCARD;
import org.jgroups.stack.AddressGenerator;
import org.jgroups.util.MessageBatch;
import org.jgroups.util.UUID;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.function.Executable;

/** Every public method of JChannel and Receiver, and every flag, has a check here. One that JGroups adds fails the test. */
class JChannelContractTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");
    private final List<String> covered = new ArrayList<>();
    private final List<DynamicTest> checks = new ArrayList<>();

    /** Each check has a service of its own: connected and without a receiver on A, and not yet connected on B. */
    private MuxChannel peer;

    private MuxChannel channel;

    private void check(String members, Executable check) {
        covered.addAll(List.of(members.split(" ")));
        String id = "service-" + checks.size();
        checks.add(dynamicTest(members, () -> {
            peer = a.connect(id, null);
            channel = b.open(id, null);
            check.execute();
        }));
    }

    private static Stream<String> methods(Class<?> type) {
        return Arrays.stream(type.getMethods())
                .filter(it -> it.getDeclaringClass() != Object.class && !Modifier.isStatic(it.getModifiers()))
                .map(JChannelContractTest::signature);
    }

    private static String signature(Method method) {
        return Arrays.stream(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(joining(",", method.getName() + "(", ")"));
    }

    private static Message next(MuxChannel receiver) throws InterruptedException {
        return receiver.receive(Cluster.PATIENCE.toMillis());
    }

    @TestFactory
    List<DynamicTest> eachWorksOrFailsWithItsReason() {
        lifeCycle();
        identity();
        sending();
        receiving();
        stack();
        flags();
        assertThat(covered)
                .containsExactlyInAnyOrderElementsOf(Stream.of(
                                methods(JChannel.class),
                                methods(Receiver.class),
                                Arrays.stream(Message.Flag.values()).map(Enum::name),
                                Arrays.stream(Message.TransientFlag.values()).map(Enum::name))
                        .flatMap(it -> it)
                        .toList());
        return checks;
    }

    @SuppressWarnings("removal")
    private void lifeCycle() {
        check("connect(String) disconnect() close() getState() isOpen() isConnected() isClosed()", () -> {
            assertThat(channel.connect("shop").getState()).isEqualTo("CONNECTED");
            assertThat(channel.isConnected()).isTrue();
            assertThat(channel.disconnect().isConnected()).isFalse();
            assertThat(channel.isOpen()).isTrue();
            b.open("keeps-the-stack", null);
            channel.close();
            assertThat(channel.isClosed()).isTrue();
            assertThatThrownBy(() -> channel.connect("shop")).hasMessageContaining("closed");
        });
        check("isConnecting()", () -> {
            List<Boolean> seen = new ArrayList<>();
            channel.addAddressGenerator(() -> {
                seen.add(channel.isConnecting());
                return UUID.randomUUID();
            });
            seen.add(channel.connect().isConnecting());
            assertThat(seen).containsExactly(true, false);
        });
        check(
                "addChannelListener(ChannelListener) removeChannelListener(ChannelListener) clearChannelListeners()",
                () -> {
                    List<JChannel> heard = new ArrayList<>();
                    var listener = new ChannelListener() {
                        @Override
                        public void channelConnected(JChannel connected) {
                            heard.add(connected);
                        }
                    };
                    channel.addChannelListener(listener).connect("1").disconnect();
                    channel.removeChannelListener(listener).connect("2").disconnect();
                    channel.addChannelListener(listener).clearChannelListeners().connect("3");
                    assertThat(heard).containsExactly(channel);
                });
        check(
                "connect(String,Address,long) getState(Address,long) getState(OutputStream) setState(InputStream)",
                () -> {
                    var provider = new Tally();
                    var joiner = new Tally();
                    provider.sum.set(5);
                    peer.setReceiver(provider);
                    channel.setReceiver(joiner).connect("shop", peer.getAddress(), 0);
                    assertThat(joiner.sum).hasValue(5);
                    assertThat(channel.getClusterName()).isEqualTo("shop");
                    provider.sum.set(6);
                    channel.getState(null, 0);
                    assertThat(joiner.sum).hasValue(6);
                });
        // JGroups itself only stores this deprecated switch.
        check("getStats() setStats(boolean) stats() stats(boolean)", () -> {
            assertThat(channel.setStats(false).getStats()).isFalse();
            assertThat(channel.stats(true).stats()).isTrue();
        });
    }

    private void identity() {
        check("getAddress() address() getAddressAsString() getAddressAsUUID()", () -> {
            assertThat(channel.getAddress()).isNull();
            assertThat(channel.connect().address()).isEqualTo(b.address());
            assertThat(channel.getAddressAsString()).isEqualTo("B");
            assertThat(channel.getAddressAsUUID()).isEqualTo(((UUID) b.address()).toStringLong());
        });
        check("addAddressGenerator(AddressGenerator) removeAddressGenerator(AddressGenerator)", () -> {
            Address chosen = UUID.randomUUID();
            AddressGenerator generator = () -> chosen;
            assertThat(channel.addAddressGenerator(generator).connect("shop").getAddress())
                    .isEqualTo(chosen);
            assertThat(channel.disconnect().removeAddressGenerator(generator)).isTrue();
            assertThat(channel.connect().getAddress()).isEqualTo(b.address());
        });
        check("setName(String) name(String) getName() name()", () -> {
            assertThat(channel.name("B").connect("shop").getAddress()).isEqualTo(b.address());
            assertThatThrownBy(() -> channel.setName("till")).hasMessageContaining("before connecting");
            assertThat(channel.disconnect().setName("till").connect("shop").getName())
                    .isEqualTo("till");
            eventually().untilAsserted(() -> assertThat(names(peer.getView())).containsExactly("A", "till"));
            assertThat(peer.name()).isEqualTo("A");
        });
        check("getClusterName() clusterName()", () -> {
            assertThat(channel.connect("shop").getClusterName()).isEqualTo("shop");
            assertThat(peer.clusterName()).isEqualTo(Cluster.STACK);
        });
        check("getView() view() getViewAsString() viewAccepted(View) toString() toString(boolean)", () -> {
            var recorder = new Recorder();
            channel.setReceiver(recorder).connect("shop");
            assertThat(recorder.views).containsExactly(channel.getView());
            assertThat(names(channel.view())).containsExactly("A", "B");
            assertThat(channel.toString(true)).contains(channel.toString(), channel.getViewAsString(), "[A, B]", "TCP");
        });
    }

    private void sending() {
        check("send(Message) send(Address,Object) send(Address,byte[]) send(Address,byte[],int,int)", () -> {
            assertThatThrownBy(() -> channel.send(text(null, 1))).hasMessageContaining("not connected");
            channel.connect().send(text(null, 1)).send(null, (Object) "2").send(null, new byte[] {'3'});
            channel.send(null, new byte[] {'x', '4', 'x'}, 1, 1);
            assertThat(List.of(textOf(next(peer)), next(peer).getObject(), textOf(next(peer)), textOf(next(peer))))
                    .containsExactly("1", "2", "3", "4");
        });
        check("down(Message) down(Message,boolean)", () -> {
            assertThat(channel.down(text(null, 0), true)).isCompletedExceptionally();
            channel.connect().down(text(null, 1));
            channel.down(text(null, 2), true).get();
            assertThat(textOf(next(peer)) + textOf(next(peer))).isEqualTo("12");
        });
        check("setDiscardOwnMessages(boolean) getDiscardOwnMessages()", () -> {
            assertThat(channel.setDiscardOwnMessages(true).getDiscardOwnMessages())
                    .isTrue();
            channel.connect().send(text(null, 1).setFlag(Message.Flag.RSVP));
            assertThat(peer.receive(0)).isNotNull();
            assertThat(channel.receive(0)).isNull();
        });
    }

    private void receiving() {
        check("setReceiver(Receiver) receiver(Receiver) getReceiver() receive(Message)", () -> {
            var recorder = new Recorder();
            assertThat(channel.receiver(recorder).getReceiver()).isSameAs(recorder);
            channel.connect().send(text(null, 1).setFlag(Message.Flag.RSVP));
            assertThat(recorder.log()).containsExactly("B:1");
        });
        check("receive(MessageBatch)", () -> {
            List<List<String>> batches = new CopyOnWriteArrayList<>();
            peer.setReceiver(new Receiver() {
                @Override
                public void receive(MessageBatch batch) {
                    batches.add(batch.stream()
                            .map(it -> batch.sender() + textOf(it))
                            .toList());
                }
            });
            channel.setDiscardOwnMessages(true).connect("shop");
            for (int i = 0; i < 20_000; i++) {
                channel.send(text(null, i));
            }
            channel.send(text(null, 20_000).setFlag(Message.Flag.RSVP));
            assertThat(batches.stream().flatMap(List::stream).toList())
                    .isEqualTo(IntStream.rangeClosed(0, 20_000)
                            .mapToObj(i -> "B" + i)
                            .toList());
            assertThat(batches).anyMatch(batch -> batch.size() > 1);
        });
        check("setUpHandler(UpHandler) getUpHandler()", () -> {
            List<Object> heard = new CopyOnWriteArrayList<>();
            var handler = new UpHandler() {
                @Override
                public UpHandler setLocalAddress(Address address) {
                    heard.add(address);
                    return this;
                }

                @Override
                public Object up(Event event) {
                    return heard.add(event.getArg());
                }

                @Override
                public Object up(Message message) {
                    return heard.add(textOf(message));
                }
            };
            assertThat(channel.setUpHandler(handler).getUpHandler()).isSameAs(handler);
            channel.connect().send(text(null, 1).setFlag(Message.Flag.RSVP));
            assertThat(heard).containsExactly(b.address(), channel.getView(), "1");
        });
        check("up(Event) up(Message) up(MessageBatch)", () -> {
            assertThatThrownBy(() -> peer.up(new Event(Event.VIEW_CHANGE))).hasMessageContaining("callbacks in order");
            assertThatThrownBy(() -> peer.up(text(null, 1))).hasMessageContaining("callbacks in order");
            assertThatThrownBy(() -> peer.up(new MessageBatch(1))).hasMessageContaining("callbacks in order");
        });
    }

    private void stack() {
        check("getProtocolStack() stack() getProperties() printProtocolSpec(boolean)", () -> {
            assertThat(peer.stack().getTransport().getAddress()).isEqualTo(a.address());
            assertThat(peer.getProperties()).contains("bind_port");
            assertThat(peer.printProtocolSpec(false)).startsWith("TCP:");
        });
        check("dumpStats() dumpStats(String) dumpStats(String,List)", () -> {
            assertThat(peer.dumpStats()).containsKeys("TCP", "GMS");
            assertThat(peer.dumpStats("GMS")).containsOnlyKeys("GMS");
            assertThat(peer.dumpStats("TCP", List.of("bind_port")).get("TCP")).containsOnlyKeys("bind_port");
        });
        check("down(Event)", () -> {
            assertThat(peer.down(new Event(Event.GET_LOCAL_ADDRESS))).isEqualTo(a.address());
            assertThat(peer.down(new Event(Event.GET_PHYSICAL_ADDRESS, a.address())))
                    .asString()
                    .startsWith("127.0.0.1:");
            assertThatThrownBy(() -> peer.down(new Event(Event.DISCONNECT)))
                    .hasMessageContainingAll("DISCONNECT", "stack of all services");
        });
    }

    private void flags() {
        check("OOB", () -> {
            try (var gate = new Gate()) {
                var recorder = new Recorder() {
                    @Override
                    public void receive(Message message) {
                        if (!message.isFlagSet(Message.Flag.OOB)) {
                            gate.pass();
                        }
                        super.receive(message);
                    }
                };
                peer.setReceiver(recorder);
                channel.connect().send(text(null, 1)).send(text(null, 2).setFlag(Message.Flag.OOB, Message.Flag.RSVP));
                assertThat(recorder.log()).containsExactly("B:2");
            }
        });
        check("DONT_BUNDLE", () -> {
            var alone = new Recorder() {
                @Override
                public void receive(MessageBatch batch) {}
            };
            peer.setReceiver(alone);
            channel.setDiscardOwnMessages(true).connect("shop");
            for (int i = 0; i < 2_000; i++) {
                channel.send(text(null, i).setFlag(Message.Flag.DONT_BUNDLE));
            }
            eventually().until(() -> alone.size() == 2_000);
        });
        check("NO_FC", () -> neverWaits(new BytesMessage(null, new byte[1 << 20]).setFlag(Message.Flag.NO_FC)));
        check(
                "DONT_BLOCK",
                () -> neverWaits(new BytesMessage(null, new byte[1 << 20]).setFlag(Message.TransientFlag.DONT_BLOCK)));
        check("RSVP", () -> {
            channel.connect().send(text(null, 1).setFlag(Message.Flag.RSVP));
            assertThat(peer.receive(0)).isNotNull();
        });
        check("SERIALIZED", () -> {
            channel.connect().send(new BytesMessage(null, List.of(1)));
            assertThat(next(peer).<Object>getObject()).isEqualTo(List.of(1));
        });
        check("DONT_LOOPBACK", () -> {
            channel.connect();
            for (Address destination : Arrays.asList(null, b.address())) {
                channel.send(
                        text(destination, 1).setFlag(Message.Flag.RSVP).setFlag(Message.TransientFlag.DONT_LOOPBACK));
            }
            assertThat(peer.receive(0)).isNotNull();
            assertThat(channel.receive(0)).isNull();
        });
        // These ask for what every message gets, or to skip something that no message meets.
        check("RSVP_NB NO_RELIABILITY NO_TOTAL_ORDER NO_RELAY SKIP_BARRIER", () -> {
            channel.connect();
            for (String name : "RSVP_NB NO_RELIABILITY NO_TOTAL_ORDER NO_RELAY SKIP_BARRIER".split(" ")) {
                channel.send(text(null, 1).setFlag(Message.Flag.valueOf(name)));
                assertThat(next(peer).getFlags(false))
                        .isEqualTo(Message.Flag.valueOf(name).value());
            }
        });
        // A mark that JGroups' protocols leave on a message. It must not keep a forwarded message from being delivered.
        check("OOB_DELIVERED", () -> {
            channel.connect()
                    .send(text(null, 1).setFlag(Message.Flag.OOB).setFlag(Message.TransientFlag.OOB_DELIVERED));
            assertThat(textOf(next(channel)) + textOf(next(peer))).isEqualTo("11");
        });
    }

    /** Nobody pulls, so the credit runs out. */
    private void neverWaits(Message message) throws Exception {
        channel.connect();
        assertThatThrownBy(() -> {
                    for (int i = 0; i < 100; i++) {
                        channel.send(message);
                    }
                })
                .isInstanceOf(ServiceBacklogException.class);
        peer.close();
    }

    @Test
    void aCounterServiceThatIsBuiltBeforeConnectWorks() throws Exception {
        cluster.topProtocols = "<COUNTER/>";
        List<Long> values = new ArrayList<>();
        for (Member member : List.of(a, b)) {
            MuxChannel unconnected = member.open("counters", null);
            var counters = new CounterService(unconnected);
            assertThat(unconnected.isConnected()).isFalse();
            unconnected.connect("counters");
            values.add(counters.getOrCreateSyncCounter("orders", 0).incrementAndGet());
        }
        assertThat(values).containsExactly(1L, 2L);
    }

    @Test
    void aStackThatIsNotJoinedRefusesChangesAndJoinsToDescribeItself() throws Exception {
        MuxChannel unconnected = a.open("orders", null);
        assertThatThrownBy(() -> unconnected.stack().addProtocol(new DISCARD())).hasMessageContaining("stack file");
        assertThat(a.isConnected()).isFalse();

        assertThat(unconnected.getProperties()).contains("GMS");
        unconnected.close();
        assertThat(a.isConnected()).isFalse();
    }
}
