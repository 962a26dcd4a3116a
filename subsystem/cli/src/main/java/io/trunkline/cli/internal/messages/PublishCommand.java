package io.trunkline.cli.internal.messages;

import io.trunkline.cli.internal.client.AmqpClient;
import io.trunkline.cli.internal.client.InputLines;
import io.trunkline.cli.internal.client.Publishing;
import io.trunkline.cli.internal.command.Converters;
import io.trunkline.cli.internal.command.HomeCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.NodeException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "publish",
        description = {
            "Sends messages to a queue, a channel or a routed address, and waits until they are accepted.",
            "The exit status is 0 if all messages were accepted. Otherwise the command stops sending,"
                    + " and says how many were accepted, rejected or not answered."
        },
        footer = {
            "trunkline publish jobs tea jam -p shop=north",
            "trunkline publish jobs < jobs.txt",
            "trunkline publish prices --delta -p symbol=TEA -P price=2.40"
        },
        sortOptions = false)
public final class PublishCommand extends HomeCommand {

    @Parameters(
            index = "0",
            paramLabel = "ADDRESS",
            description = "A store's name, or a routed address. If the address is unknown, the node creates a queue.")
    private String address = "";

    @Parameters(
            index = "1..*",
            paramLabel = "TEXT",
            description = "The text of one message. Without TEXT, each line of the standard input is a message of"
                    + " up to 64 MB. The input must be UTF-8, or UTF-16 with a byte order mark, and must not"
                    + " contain NUL.")
    private List<String> texts = new ArrayList<>();

    @Mixin
    private MessageOptions content = new MessageOptions();

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "The messages' time to live, from 1ms to 49d.")
    private @Nullable Duration ttl;

    @Option(
            names = "--no-durable",
            description = "Send messages that are not durable, which a mixed store keeps in memory. By default,"
                    + " they are durable.")
    private boolean notDurable;

    @Option(
            names = "--bytes",
            description = "Send each line of the standard input as bytes. Only its line feed is removed.")
    private boolean asBytes;

    @Option(
            names = "--channel",
            description = "Expect a channel: create one if the address is unknown, and fail if it is a queue.")
    private boolean channel;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "How long to wait until the node lets a message be sent, or answers it (default: 30s).")
    private Duration timeout = Duration.ofSeconds(30);

    @Mixin
    private LoginOptions login = new LoginOptions();

    private Map<String, Object> properties = Map.of();

    @Override
    protected void checkUsage() {
        properties = content.properties();
        if (asBytes && (content.isBodiless() || !texts.isEmpty())) {
            throw new IllegalArgumentException("--bytes is for the standard input; pipe the messages in");
        }
        if (content.isBodiless() && !texts.isEmpty()) {
            throw new IllegalArgumentException(
                    "--delta, --remove, --delete and --no-body send no TEXT; give the fields with -p or -P");
        }
        if (!content.isBodiless() && texts.isEmpty() && login.usesInput()) {
            throw new IllegalArgumentException(
                    "the standard input cannot hold both password and messages; give TEXT, or use --password-file");
        }
    }

    @Override
    protected int execute() throws CommandException, IOException {
        try (AmqpClient amqp = login.connect(home())) {
            var publishing = new Publishing(amqp.sender(address, channel, timeout), timeout);
            if (content.isBodiless()) {
                send(publishing, Message.create(), 0);
            } else if (texts.isEmpty()) {
                sendInput(publishing);
            }
            for (int i = 0; i < texts.size() && publishing.isSound(); i++) {
                send(publishing, texts.get(i));
            }
            long accepted = publishing.finish();
            Terminal.out(address + ": " + accepted + (accepted == 1 ? " message" : " messages") + " accepted");
        } catch (ClientException e) {
            throw new CommandException(AmqpClient.describe(e), e);
        }
        return 0;
    }

    private void sendInput(Publishing publishing) throws ClientException {
        Terminal.hint("Each line is a message; end with Ctrl-D.");
        var lines = new InputLines(System.in, asBytes);
        try {
            while (publishing.isSound()) {
                Object body = lines.next();
                if (body == null) {
                    return;
                }
                send(publishing, body);
                if (!lines.isReady()) {
                    // The next line may be long in coming, and a rejection should not wait for it.
                    publishing.awaitOutcomes();
                }
            }
        } catch (IOException e) {
            publishing.fail("cannot read the standard input: " + NodeException.describe(e));
        }
    }

    private void send(Publishing publishing, Object body) throws ClientException {
        if (body instanceof byte[] bytes) {
            send(publishing, Message.create(bytes), bytes.length);
        } else {
            send(publishing, Message.create(body), body.toString().length());
        }
    }

    private void send(Publishing publishing, Message<?> message, int bytes) throws ClientException {
        message.durable(!notDurable);
        if (ttl != null) {
            message.timeToLive(ttl.toMillis());
        }
        for (Map.Entry<String, Object> property : properties.entrySet()) {
            message.property(property.getKey(), property.getValue());
        }
        publishing.send(message, bytes);
    }
}
