package io.trunkline.cli.internal;

import io.trunkline.cli.internal.client.AmqpClient;
import io.trunkline.cli.internal.client.InputLines;
import io.trunkline.cli.internal.client.Publishing;
import io.trunkline.cli.internal.node.CommandException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.qpid.protonj2.client.Message;
import org.apache.qpid.protonj2.client.exceptions.ClientException;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "publish",
        description = "Sends messages to a channel or queue, and waits until they are accepted.",
        sortOptions = false)
final class PublishCommand implements Callable<Integer> {
    @Mixin
    private HomeOption home = new HomeOption();

    @Parameters(index = "0", paramLabel = "ADDRESS", description = "A store's name. An unknown one becomes a queue.")
    private String address = "";

    @Parameters(
            index = "1..*",
            paramLabel = "TEXT",
            description = "One message each. With none, each line of the standard input is one.")
    private List<String> texts = new ArrayList<>();

    @Option(
            names = {"-p", "--property"},
            paramLabel = "KEY=VALUE",
            description = "A property of every message, as text.")
    private Map<String, String> properties = new LinkedHashMap<>();

    @Option(
            names = "--ttl",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "The messages' time to live, such as 10s.")
    private @Nullable Duration ttl;

    @Option(names = "--no-durable", description = "Let a mixed store keep them in memory.")
    private boolean notDurable;

    @Option(names = "--channel", description = "Refuse a queue, and make an unknown address a channel.")
    private boolean channel;

    @Option(
            names = "--timeout",
            paramLabel = "TIME",
            converter = Converters.Time.class,
            description = "How long to wait for credit, or for an answer (default: 30s).")
    private Duration timeout = Duration.ofSeconds(30);

    @Override
    public Integer call() throws CommandException {
        try (AmqpClient amqp = AmqpClient.connect(home.home())) {
            var publishing = new Publishing(amqp.sender(address, channel, timeout), timeout);
            if (texts.isEmpty()) {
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
        var lines = new InputLines(System.in);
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
            publishing.fail("cannot read the standard input: " + CommandException.describe(e));
        }
    }

    private void send(Publishing publishing, Object body) throws ClientException {
        Message<?> message = body instanceof byte[] bytes ? Message.create(bytes) : Message.create(body);
        message.durable(!notDurable);
        if (ttl != null) {
            message.timeToLive(ttl.toMillis());
        }
        for (Map.Entry<String, String> property : properties.entrySet()) {
            message.property(property.getKey(), property.getValue());
        }
        publishing.send(
                message,
                body instanceof byte[] bytes ? bytes.length : body.toString().length());
    }
}
