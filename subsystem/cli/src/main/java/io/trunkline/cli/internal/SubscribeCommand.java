package io.trunkline.cli.internal;

import io.trunkline.cli.internal.client.AmqpClient;
import io.trunkline.cli.internal.client.ShownEvent;
import io.trunkline.cli.internal.node.CommandException;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "subscribe",
        description = "Prints a channel's events, or takes and prints a queue's, one a line.",
        sortOptions = false)
final class SubscribeCommand implements Callable<Integer> {
    private static final int PREFETCH = 100;
    private static final long POLL_MILLIS = 100;
    private static final int STOP_SECONDS = 5;

    @Mixin
    private HomeOption home = new HomeOption();

    @Parameters(paramLabel = "ADDRESS", description = "A store's name. An unknown one becomes a queue.")
    private String address = "";

    @Option(
            names = "--after",
            paramLabel = "ID",
            converter = Converters.Natural.class,
            description = "Begin with a channel's stored events above this id; 0 gives all.")
    private @Nullable Long afterId;

    @Option(
            names = "--count",
            paramLabel = "N",
            converter = Converters.Natural.class,
            description = "Stop after this many events.")
    private @Nullable Long count;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "Stop when no event has come for this long. It is a failure if --count is not reached.")
    private @Nullable Duration timeout;

    @Option(names = "--channel", description = "Refuse a queue, and make an unknown address a channel.")
    private boolean channel;

    @Option(names = "--json", description = "Print each event as a JSON object, with its id and properties.")
    private boolean json;

    private volatile boolean stopping;

    @Override
    public Integer call() throws CommandException {
        String source = afterId == null ? address : address + (address.contains("?") ? "&" : "?") + "after=" + afterId;
        var done = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(done), "trunkline-shutdown"));
        try (AmqpClient amqp = AmqpClient.connect(home.home());
                Receiver receiver = amqp.receiver(source, channel)) {
            Terminal.hint("Subscribed to " + address + "; end with Ctrl-C.");
            print(receiver);
        } catch (ClientException e) {
            throw new CommandException(AmqpClient.describe(e), e);
        } finally {
            done.countDown();
        }
        return 0;
    }

    /** A consumer that just vanished would make suspects of the events that it had prefetched. */
    private void stop(CountDownLatch done) {
        stopping = true;
        try {
            if (!done.await(STOP_SECONDS, TimeUnit.SECONDS)) {
                Terminal.err("trunkline: the output is blocked; a queue takes back what was not printed");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Credit never goes past the count, and an event is accepted only once it has been written. */
    private void print(Receiver receiver) throws ClientException, CommandException {
        long wanted = count == null ? Long.MAX_VALUE : count;
        long granted = 0;
        for (long printed = 0; printed < wanted; printed++) {
            if (granted < wanted && granted - printed <= PREFETCH / 2) {
                long limit = Math.min(wanted, printed + PREFETCH);
                receiver.addCredit((int) (limit - granted));
                granted = limit;
            }
            Delivery delivery = next(receiver);
            if (delivery == null) {
                if (count != null && !stopping) {
                    throw new CommandException("only " + printed + " of " + count + " events came before the timeout");
                }
                return;
            }
            System.out.println(json ? ShownEvent.json(delivery.message()) : ShownEvent.text(delivery.message()));
            if (System.out.checkError()) {
                throw new CommandException("cannot write to the standard output; a queue keeps what was not printed");
            }
            delivery.accept();
        }
    }

    private @Nullable Delivery next(Receiver receiver) throws ClientException {
        long startNanos = System.nanoTime();
        while (!stopping) {
            Delivery delivery = receiver.receive(POLL_MILLIS, TimeUnit.MILLISECONDS);
            if (delivery != null || (timeout != null && System.nanoTime() - startNanos >= timeout.toNanos())) {
                return delivery;
            }
        }
        return null;
    }
}
