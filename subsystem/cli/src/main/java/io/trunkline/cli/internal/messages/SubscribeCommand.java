package io.trunkline.cli.internal.messages;

import io.trunkline.cli.internal.client.AmqpClient;
import io.trunkline.cli.internal.client.ShownEvent;
import io.trunkline.cli.internal.command.Converters;
import io.trunkline.cli.internal.command.HomeCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.qpid.protonj2.client.Delivery;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.Receiver;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "subscribe",
        description = {
            "Receives messages and prints one on each line, until Ctrl-C.",
            "A queue's message is consumed once it has been printed. Writing to a pipe counts as"
                    + " printing, so use --count instead of piping into 'head'. Messages that were fetched but"
                    + " not printed go back to the queue.",
            "A message without a body is printed as its properties. Control characters are escaped,"
                    + " and binary data is printed in hexadecimal after 0x. Use --json in scripts, where that"
                    + " could be ambiguous."
        },
        footer = {"trunkline subscribe jobs --count 2", "trunkline subscribe prices --channel --until-caught-up --json"
        },
        sortOptions = false)
public final class SubscribeCommand extends HomeCommand {
    private static final int PREFETCH = 100;
    private static final long POLL_MILLIS = 100;
    private static final int STOP_SECONDS = 5;

    @Parameters(
            paramLabel = "ADDRESS",
            description = "A store's name, or a routed address. If the address is unknown, the node creates a queue.")
    private String address = "";

    @Option(
            names = "--after",
            paramLabel = "ID",
            converter = Converters.Natural.class,
            description = "Begin with the stored messages whose ids are above ID, so 0 gives all. On a queue, this"
                    + " needs --browse.")
    private @Nullable Long afterId;

    @Option(
            names = "--count",
            paramLabel = "N",
            converter = Converters.Natural.class,
            description = "Stop after N messages. Notices do not count.")
    private @Nullable Long count;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description =
                    "Stop when no message has come for this long. The exit status is 1 if --count was not reached.")
    private @Nullable Duration timeout;

    @Option(
            names = "--channel",
            description = "Expect a channel: create one if the address is unknown, and fail if it is a queue.")
    private boolean channel;

    @Option(
            names = "--json",
            description = "Print each message as a JSON object on one line, with its id, properties and annotations.")
    private boolean json;

    @Option(
            names = {"-v", "--verbose"},
            description = "Begin each line with the message's id, publisher and properties.")
    private boolean verbose;

    @Option(
            names = "--delta",
            description =
                    "On a channel that merges, get each key's whole value once, and then only the fields that change.")
    private boolean delta;

    @Option(
            names = "--conflate",
            description = "On a keyed channel, get only the newest state of each key if this subscriber falls behind.")
    private boolean conflate;

    @Option(names = "--marker", description = "Also print notices, such as [caught-up], and the deletion of keys.")
    private boolean marker;

    @Option(names = "--until-caught-up", description = "Print a channel's stored messages, and then stop.")
    private boolean untilCaughtUp;

    @Option(names = "--browse", description = "Print a queue's messages without consuming them.")
    private boolean browse;

    @Mixin
    private LoginOptions login = new LoginOptions();

    private volatile boolean stopping;
    private @Nullable Delivery unprinted;

    private String source() {
        List<String> options = new ArrayList<>();
        if (afterId != null) {
            options.add("after=" + afterId);
        } else if (untilCaughtUp && !address.matches(".*[?&]after=.*")) {
            options.add("after=0");
        }
        if (delta) {
            options.add("delta=true");
        }
        if (conflate) {
            options.add("conflate=true");
        }
        if (marker || untilCaughtUp) {
            options.add("marker=true");
        }
        return options.isEmpty() ? address : address + (address.contains("?") ? "&" : "?") + String.join("&", options);
    }

    @Override
    protected int execute() throws CommandException, IOException {
        var done = new CountDownLatch(1);
        try (AmqpClient amqp = login.connect(home());
                Receiver receiver = amqp.receiver(source(), channel, browse)) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(done), "trunkline-shutdown"));
            Terminal.hint("Subscribed to " + address + "; end with Ctrl-C.");
            try {
                print(receiver);
            } catch (CommandException e) {
                releaseUnprinted(receiver);
                throw e;
            }
            releaseUnprinted(receiver);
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

    /** Credit never goes past the count, which notices are no part of. An event is accepted only once it is written. */
    private void print(Receiver receiver) throws ClientException, CommandException {
        long wanted = count == null ? Long.MAX_VALUE : count;
        long credit = 0;
        for (long printed = 0; printed < wanted; credit--) {
            long limit = Math.min(wanted - printed, PREFETCH);
            if (credit < limit && credit <= PREFETCH / 2) {
                receiver.addCredit((int) (limit - credit));
                credit = limit;
            }
            Delivery delivery = next(receiver);
            if (delivery == null) {
                checkComplete(printed);
                return;
            }
            unprinted = delivery;
            Message<?> message = delivery.message();
            String notice = ShownEvent.notice(message);
            if (notice.isEmpty() || marker || !untilCaughtUp) {
                write(json ? ShownEvent.json(message) : ShownEvent.text(message, verbose));
            }
            unprinted = null;
            delivery.accept();
            if (untilCaughtUp && notice.equals("caught-up")) {
                return;
            }
            printed += notice.isEmpty() ? 1 : 0;
        }
    }

    /** What a consumer leaves unsettled is marked as redelivered, and nobody has seen these. */
    private void releaseUnprinted(Receiver receiver) throws ClientException {
        try {
            receiver.drain().get(STOP_SECONDS, TimeUnit.SECONDS);
        } catch (ExecutionException | TimeoutException e) {
            Terminal.hint("trunkline: the node did not stop sending, so some events will be marked as redelivered");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        for (Delivery next = unprinted != null ? unprinted : receiver.tryReceive();
                next != null;
                next = receiver.tryReceive()) {
            next.release();
        }
    }

    private void checkComplete(long printed) throws CommandException {
        if (count != null && !stopping) {
            throw new CommandException("only " + printed + " of " + count + " events came before the timeout");
        }
        if (untilCaughtUp && !stopping) {
            throw new CommandException("it had not caught up at the timeout");
        }
    }

    private static void write(String line) throws CommandException {
        System.out.println(line);
        if (System.out.checkError()) {
            throw new CommandException("cannot write to the standard output; a queue keeps what was not printed");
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
