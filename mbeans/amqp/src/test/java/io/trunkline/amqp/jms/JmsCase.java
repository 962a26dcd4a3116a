package io.trunkline.amqp.jms;

import static jakarta.jms.DeliveryMode.PERSISTENT;
import static jakarta.jms.Session.SESSION_TRANSACTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.JMSContext;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;
import jakarta.jms.QueueBrowser;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import jakarta.jms.Topic;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Enumeration;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import javax.management.InstanceNotFoundException;
import org.apache.qpid.jms.JmsConnectionFactory;
import org.apache.qpid.jms.JmsTemporaryQueue;
import org.apache.qpid.jms.JmsTemporaryTopic;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * The base of the tests written from Jakarta Messaging 3.1, whose sections they cite. The client is Qpid JMS. A class
 * shares one provider, and each test has destinations and a client id of its own.
 *
 * <p>The suite also runs against embedded Artemis, as docs/developing.md shows. The tests of Trunkline's own stores are
 * then skipped. A test that Artemis 2.57.0 fails has a comment that says why.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class JmsCase {
    static final long WAIT_MILLIS = Long.getLong("jms.wait.millis", 20_000);

    /** Ends a selector, so that it lets the sentinel of {@link #assertOnly} through. */
    static final String OR_SENTINEL = " OR sentinel";

    static final String NO_PREFETCH = "jms.prefetchPolicy.all=0";

    private final Deque<AutoCloseable> closeables = new ArrayDeque<>();
    private int tests;

    Provider provider;

    /** Is unique to the test. */
    String name;

    /** Acknowledges automatically, on a connection with no client id. */
    Session session;

    Connection connection;
    Queue queue;
    Topic topic;

    @BeforeAll
    void startProvider(@TempDir Path data) throws Exception {
        provider = Provider.in(data);
        provider.start();
    }

    @AfterAll
    void stopProvider() throws Exception {
        provider.stop();
    }

    @BeforeEach
    void open() throws JMSException {
        name = "test." + ++tests;
        connectAfresh();
        queue = session.createQueue(name + "-queue");
        topic = session.createTopic(name + "-topic");
    }

    private void connectAfresh() throws JMSException {
        connection = connect();
        session = connection.createSession();
    }

    @AfterEach
    void close() throws Exception {
        while (!closeables.isEmpty()) {
            closeables.pop().close();
        }
        provider.assertIdle();
    }

    /** Leaves the test's own connections to find out, and replaces {@link #session}. */
    void restart() throws Exception {
        connection.close();
        provider.stop();
        provider.start();
        connectAfresh();
    }

    <T extends AutoCloseable> T closeLater(T closeable) {
        closeables.push(closeable);
        return closeable;
    }

    static String url(int port) {
        return "amqp://127.0.0.1:" + port;
    }

    /** Sends wait for their outcome unless an option says otherwise, so that their order holds across connections. */
    JmsConnectionFactory factory(String url, String... options) {
        var factory = new JmsConnectionFactory(url + (options.length == 0 ? "" : "?" + String.join("&", options)));
        factory.setForceSyncSend(!factory.isForceAsyncSend());
        factory.setRequestTimeout(WAIT_MILLIS);
        factory.setSendTimeout(WAIT_MILLIS);
        return factory;
    }

    JmsConnectionFactory factory() {
        return factory(url(provider.port()));
    }

    Connection connectTo(String url, String... options) throws JMSException {
        Connection opened = closeLater(factory(url, options).createConnection());
        opened.start();
        return opened;
    }

    Connection connect(String... options) throws JMSException {
        return connectTo(url(provider.port()), options);
    }

    /** The option that gives a connection this test's client id. */
    String clientId() {
        return "jms.clientID=" + name;
    }

    JMSContext context(int mode, String... options) {
        return closeLater(factory(url(provider.port()), options).createContext(mode));
    }

    /** The test's queue or topic, by that word. */
    Destination destination(String kind) {
        return kind.equals("queue") ? queue : topic;
    }

    /** A temporary destination as another process knows it, which cannot tell that it has been deleted. */
    static Destination sameName(Destination temporary) throws JMSException {
        return temporary instanceof Queue named
                ? new JmsTemporaryQueue(named.getQueueName())
                : new JmsTemporaryTopic(((Topic) temporary).getTopicName());
    }

    void send(Destination to, String... texts) throws JMSException {
        send(session, to, texts);
    }

    /** Each is persistent, and has its text in the property {@code text} too. */
    static void send(Session through, Destination to, String... texts) throws JMSException {
        try (MessageProducer producer = through.createProducer(to)) {
            for (String text : texts) {
                producer.send(text(through, text));
            }
        }
    }

    static TextMessage text(Session of, String text) throws JMSException {
        TextMessage message = of.createTextMessage(text);
        message.setStringProperty("text", text);
        return message;
    }

    static String[] numbers(int count) {
        return IntStream.range(0, count).mapToObj(String::valueOf).toArray(String[]::new);
    }

    /** Sends {@link #numbers} in one transaction, which is quicker than one by one. */
    void sendNumbers(Destination to, int count) throws JMSException {
        try (Session batch = connection.createSession(SESSION_TRANSACTED)) {
            send(batch, to, numbers(count));
            batch.commit();
        }
    }

    static Message next(MessageConsumer consumer) throws JMSException {
        Message message = consumer.receive(WAIT_MILLIS);
        assertThat(message).as("the next message").isNotNull();
        return message;
    }

    static <T> T next(BlockingQueue<T> arrivals) throws InterruptedException {
        T arrival = arrivals.poll(WAIT_MILLIS, TimeUnit.MILLISECONDS);
        assertThat(arrival).as("the next arrival").isNotNull();
        return arrival;
    }

    static String body(Message message) {
        try {
            return message.getBody(String.class);
        } catch (JMSException e) {
            throw new AssertionError(e);
        }
    }

    /** Returns the last of them. */
    static Message assertNext(MessageConsumer consumer, String... texts) throws JMSException {
        Message message = null;
        for (String text : texts) {
            message = consumer.receive(WAIT_MILLIS);
            assertThat(message).as("message '%s'", text).isNotNull();
            assertThat(body(message)).isEqualTo(text);
        }
        return message;
    }

    /** Asserts that these come next, each for the given time. */
    static void assertDelivery(int count, MessageConsumer consumer, String... texts) throws JMSException {
        for (String text : texts) {
            Message message = assertNext(consumer, text);
            assertThat(message.getIntProperty("JMSXDeliveryCount"))
                    .as("deliveries of '%s'", text)
                    .isEqualTo(count);
            assertThat(message.getJMSRedelivered()).isEqualTo(count > 1);
        }
    }

    /** Sends a message that overtakes no other. */
    void sendSentinel(Destination to) throws JMSException {
        try (MessageProducer producer = session.createProducer(to)) {
            Message sentinel = session.createTextMessage("sentinel");
            sentinel.setBooleanProperty("sentinel", true);
            producer.send(sentinel, PERSISTENT, 0, 0);
        }
    }

    static List<String> untilSentinel(MessageConsumer consumer) throws JMSException {
        List<String> texts = new ArrayList<>();
        while (true) {
            Message message = consumer.receive(WAIT_MILLIS);
            assertThat(message).as("what follows %s", texts).isNotNull();
            if (message.propertyExists("sentinel")) {
                return texts;
            }
            texts.add(body(message));
        }
    }

    /** Asserts that the consumer gets these and no others, by a sentinel that is sent now. */
    void assertOnly(MessageConsumer consumer, Destination from, String... texts) throws JMSException {
        sendSentinel(from);
        assertThat(untilSentinel(consumer)).containsExactly(texts);
    }

    /** Empties a queue that has no other consumer. */
    void assertHolds(Queue held, String... texts) throws JMSException {
        try (MessageConsumer consumer = session.createConsumer(held)) {
            assertOnly(consumer, held, texts);
        }
    }

    static List<String> browse(QueueBrowser browser) throws JMSException {
        List<String> texts = new ArrayList<>();
        for (Enumeration<?> all = browser.getEnumeration(); all.hasMoreElements(); ) {
            texts.add(body((Message) all.nextElement()));
        }
        return texts;
    }

    /** For what the specification itself ties to the clock. */
    static void awaitTime(long millis) {
        eventually(() -> assertThat(System.currentTimeMillis()).isGreaterThan(millis));
    }

    /** An MBean may go between being listed and being read. */
    static void eventually(ThrowingRunnable assertion) {
        await().pollInSameThread()
                .ignoreException(InstanceNotFoundException.class)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(2))
                .atMost(Duration.ofMillis(WAIT_MILLIS))
                .untilAsserted(assertion);
    }

    /** For a test of what JMS leaves to each provider. */
    TrunklineProvider trunkline() {
        assumeTrue(provider instanceof TrunklineProvider, "this is not about JMS alone");
        return (TrunklineProvider) provider;
    }
}
