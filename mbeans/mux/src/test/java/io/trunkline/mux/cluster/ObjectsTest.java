package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import bsh.GadgetStandIn;
import io.trunkline.mux.MuxChannel;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.math.BigDecimal;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import javax.management.BadAttributeValueExpException;
import org.jgroups.BatchMessage;
import org.jgroups.BytesMessage;
import org.jgroups.CompositeMessage;
import org.jgroups.Global;
import org.jgroups.Message;
import org.jgroups.NioMessage;
import org.jgroups.ObjectMessage;
import org.jgroups.blocks.MessageDispatcher;
import org.jgroups.blocks.MethodCall;
import org.jgroups.blocks.ReplicatedHashMap;
import org.jgroups.blocks.RequestOptions;
import org.jgroups.blocks.RpcDispatcher;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** No call here has a timeout, so each failure that is asserted has come at once. */
class ObjectsTest {
    private static final RequestOptions FOR_EVER = RequestOptions.SYNC().timeout(0);

    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");
    private final Archive onA = new Archive(true);
    private final Archive onB = new Archive(true);
    private final Server server = new Server();

    /** Like an archive's loader: it has {@link Parcel} for itself, or not at all, and sees the rest. */
    private static final class Archive extends ClassLoader {
        private final boolean hasParcel;

        Archive(boolean hasParcel) {
            super(ObjectsTest.class.getClassLoader());
            this.hasParcel = hasParcel;
        }

        @Override
        protected synchronized Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (!name.equals(Parcel.class.getName())) {
                return super.loadClass(name, resolve);
            }
            if (!hasParcel) {
                throw new ClassNotFoundException(name);
            }
            try (InputStream in = Parcel.class.getResourceAsStream("Parcel.class")) {
                byte[] code = in.readAllBytes();
                return findLoadedClass(name) != null ? findLoadedClass(name) : defineClass(name, code, 0, code.length);
            } catch (IOException e) {
                throw new ClassNotFoundException(name, e);
            }
        }

        Object parcel(Object content) throws ReflectiveOperationException {
            return loadClass(Parcel.class.getName())
                    .getConstructor(Object.class)
                    .newInstance(content);
        }
    }

    /** Visible to the archives, and none of theirs. */
    record Foreign() implements Serializable, InvocationHandler {
        @Override
        public Object invoke(Object proxy, Method method, Object[] arguments) {
            return null;
        }
    }

    public static final class Server {
        volatile Object argument;
        volatile Callable<Object> answer = () -> argument;

        public Object call(Object given) throws Exception {
            argument = given;
            return answer.call();
        }
    }

    @AfterEach
    void forgetThePattern() {
        System.clearProperty(Global.DESERIALIZATION_FILTER);
    }

    private static MuxChannel open(Member member, ClassLoader loader) throws Exception {
        Thread thread = Thread.currentThread();
        ClassLoader before = thread.getContextClassLoader();
        // The factory starts with its first channel, and is no part of the archive.
        member.open("first-" + UUID.randomUUID(), null);
        thread.setContextClassLoader(loader);
        try {
            return member.open("objects", null);
        } finally {
            thread.setContextClassLoader(before);
        }
    }

    /** Returns B's dispatcher, whose calls {@link #server} answers on A. */
    private RpcDispatcher connectDispatchers(ClassLoader ofA, ClassLoader ofB) throws Exception {
        new RpcDispatcher(open(a, ofA), server).getChannel().connect("objects");
        var caller = new RpcDispatcher(open(b, ofB), new Server());
        caller.getChannel().connect("objects");
        return caller;
    }

    private Object call(RpcDispatcher caller, Object argument) throws Exception {
        return caller.callRemoteMethod(
                a.address(), new MethodCall(Server.class.getMethod("call", Object.class), argument), FOR_EVER);
    }

    @Test
    void everyKindOfMessageIsReadWithTheReceiversOwnClasses() throws Exception {
        MuxChannel receiver = open(a, onA).connect();
        MuxChannel sender = open(b, onB).connect();
        Object parcel = onB.parcel(List.of(1, "two"));
        sender.send(null, parcel);
        sender.send(new BytesMessage(null, parcel));
        sender.send(new NioMessage().setObject(parcel));
        sender.send(new CompositeMessage(null, new ObjectMessage(null, parcel)));
        sender.send(new BatchMessage(null, 1).add(new ObjectMessage(null, parcel)));

        for (int i = 0; i < 5; i++) {
            Message message = receiver.receive(Cluster.PATIENCE.toMillis());
            Message part = message instanceof Iterable<?> parts
                    ? (Message) parts.iterator().next()
                    : message;
            assertThat(part.copy(true, true).<Object>getObject()).isEqualTo(onA.parcel(List.of(1, "two")));
        }
    }

    @Test
    void argumentsAndResultsAreReadWithEachSidesOwnClasses() throws Exception {
        RpcDispatcher caller = connectDispatchers(onA, onB);

        assertThat(call(caller, onB.parcel(7))).isEqualTo(onB.parcel(7));
        assertThat(server.argument).isEqualTo(onA.parcel(7));
    }

    @Test
    void theOrdinaryValuesAndExceptionsOfTheJdkPass() throws Exception {
        RpcDispatcher caller = connectDispatchers(onA, onB);
        for (Object value : List.of(
                URI.create("urn:order:7"),
                UUID.randomUUID(),
                new BigDecimal("1.5"),
                ZonedDateTime.now(ZoneId.of("Europe/Oslo")),
                new GregorianCalendar(2020, 1, 1),
                new Timestamp(5),
                EnumSet.of(TimeUnit.DAYS),
                new ConcurrentHashMap<>(Map.of("a", List.of(1L))),
                new InetSocketAddress(InetAddress.getLoopbackAddress(), 80),
                new int[][] {{1}, {2}})) {
            assertThat(call(caller, value)).isEqualTo(value);
        }

        server.answer = () -> {
            throw new IOException("no disk", new SQLException("no table"));
        };
        assertThatThrownBy(() -> call(caller, 1))
                .isInstanceOf(IOException.class)
                .hasMessage("no disk")
                .hasCauseInstanceOf(SQLException.class);
    }

    @Test
    void whatTheFilterRefusesFailsTheSendAndTheCallThatItAnswers() throws Exception {
        RpcDispatcher caller = connectDispatchers(onA, onB);
        Object deep = 1;
        for (int i = 0; i < 30; i++) {
            deep = new ArrayList<>(List.of(deep));
        }
        Map<String, Object> refused = Map.of(
                "ObjectsTest$Foreign", onB.parcel(new Foreign()),
                "java.net.URL", URI.create("file:/orders").toURL(),
                "BadAttributeValueExpException", new BadAttributeValueExpException("x"),
                "java.lang.Runnable", Proxy.newProxyInstance(onB, new Class<?>[] {Runnable.class}, new Foreign()),
                "maxdepth=20", deep);

        refused.forEach((name, object) -> {
            assertThatThrownBy(() -> caller.getChannel().send(null, object)).hasMessageContaining(name);
            assertThatThrownBy(() -> caller.getChannel().send(new BytesMessage(null, object)))
                    .hasMessageContaining(name);
            assertThatThrownBy(() -> call(caller, object)).hasMessageContaining(name);
            server.answer = () -> object;
            assertThatThrownBy(() -> call(caller, 1)).hasMessageContaining(name);
        });
    }

    @Test
    void anArgumentThatOnlyTheCalleeCannotReadFailsTheCall() throws Exception {
        RpcDispatcher caller = connectDispatchers(new Archive(false), onB);

        assertThatThrownBy(() -> call(caller, onB.parcel(7))).hasMessageContainingAll("on A", Parcel.class.getName());
        assertThat((String) a.serviceAttribute("objects", "LastProblem")).contains(Parcel.class.getName());
        assertThat(server.argument).isNull();
    }

    @Test
    void aResultThatCannotBeWrittenFailsTheCall() throws Exception {
        RpcDispatcher caller = connectDispatchers(onA, onB);
        server.answer = Thread::currentThread;

        assertThatThrownBy(() -> call(caller, 1)).hasMessageContainingAll("NotSerializableException", "Worker");
    }

    @Test
    void anAnswerInBytesThatCannotBeReadOrWrittenFailsTheCall() throws Exception {
        new MessageDispatcher(open(a, onA), request -> server.answer.call())
                .getChannel()
                .connect("objects");
        var caller = new MessageDispatcher(open(b, onB));
        caller.getChannel().connect("objects");
        Callable<Object> ask = () -> caller.sendMessage(new BytesMessage(a.address(), new byte[1]), FOR_EVER);

        server.answer = () -> onA.parcel(7);
        assertThat(ask.call()).isEqualTo(onB.parcel(7));
        server.answer = Foreign::new;
        assertThatThrownBy(ask::call).hasMessageContaining("ObjectsTest$Foreign");
        server.answer = Thread::currentThread;
        assertThatThrownBy(ask::call).hasMessageContaining("NotSerializableException");
    }

    @Test
    void aLibraryUsersOwnClassesAreThoseOfItsClassPath() throws Exception {
        RpcDispatcher caller =
                connectDispatchers(getClass().getClassLoader(), getClass().getClassLoader());

        assertThat(call(caller, new Parcel(new Foreign()))).isEqualTo(new Parcel(new Foreign()));
        assertThatThrownBy(() -> call(caller, new GadgetStandIn())).hasMessageContaining("bsh.GadgetStandIn");
        assertThatThrownBy(() -> call(caller, URI.create("file:/orders").toURL()))
                .hasMessageContaining("java.net.URL");
    }

    @Test
    void aPatternAdmitsAndRefusesAheadOfTheRule() throws Exception {
        System.setProperty(Global.DESERIALIZATION_FILTER, Foreign.class.getName() + ";!java.net.URI");
        RpcDispatcher caller = connectDispatchers(onA, onB);

        assertThat(call(caller, onB.parcel(new Foreign()))).isEqualTo(onB.parcel(new Foreign()));
        assertThatThrownBy(() -> call(caller, URI.create("urn:a"))).hasMessageContaining("java.net.URI");
    }

    @Test
    void aReplicatedHashMapKeepsOwnClassesInItsUpdatesAndItsState() throws Exception {
        var first = new ReplicatedHashMap<Object, Object>(open(a, onA));
        first.getChannel().connect("objects");
        first.setBlockingUpdates(true);
        first.put(onA.parcel("key"), onA.parcel(1));

        var second = new ReplicatedHashMap<Object, Object>(new ConcurrentHashMap<>(Map.of("stale", 0)), open(b, onB));
        second.getChannel().connect("objects");
        second.start(0);
        assertThat(Map.copyOf(second)).isEqualTo(Map.of(onB.parcel("key"), onB.parcel(1)));

        second.put("later", onB.parcel(2));
        eventually().untilAsserted(() -> assertThat(first.get("later")).isEqualTo(onA.parcel(2)));
        assertThatThrownBy(() -> second.put("lost", new Foreign())).hasStackTraceContaining("ObjectsTest$Foreign is");
    }

    @Test
    void theStateOfAReplicatedHashMapIsFiltered() throws Exception {
        var local = new ConcurrentHashMap<Object, Object>(Map.of("key", new Foreign()));
        new ReplicatedHashMap<>(local, open(a, onA)).getChannel().connect("objects");
        var joiner = new ReplicatedHashMap<Object, Object>(open(b, onB));
        joiner.getChannel().connect("objects");

        assertThatThrownBy(() -> joiner.start(0)).hasMessageContaining("ObjectsTest$Foreign");
        assertThat(joiner.size()).isZero();
    }
}
