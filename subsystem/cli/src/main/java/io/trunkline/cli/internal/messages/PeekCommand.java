package io.trunkline.cli.internal.messages;

import io.trunkline.base.spi.text.Json;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.RemoteStores;
import io.trunkline.cli.internal.client.StoredEvents;
import io.trunkline.cli.internal.command.Converters;
import io.trunkline.cli.internal.command.HomeCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "peek",
        description = {
            "Shows the messages in a queue or channel, without removing them.",
            "Text is cut after 4096 characters. Messages that are addressed only to users other than"
                    + " admin are not shown."
        },
        footer = {"trunkline peek orders/dead", "trunkline peek jobs --after 100 --count 5 --json"})
public final class PeekCommand extends HomeCommand {
    private static final int PAGE = 1_000;
    private static final int MOST = 10_000;

    @Parameters(paramLabel = "NAME", description = "The store's name.")
    private String name = "";

    @Option(
            names = "--after",
            paramLabel = "ID",
            converter = Converters.Natural.class,
            description = "Show only the messages whose ids are above ID.")
    private long afterId;

    @Option(
            names = "--count",
            paramLabel = "N",
            converter = Converters.Natural.class,
            description = "Show at most N messages, from 1 to " + MOST + " (default: 20).")
    private long count = 20;

    @Option(names = "--json", description = "Print one JSON array, with each message's id, properties and annotations.")
    private boolean json;

    @Override
    protected void checkUsage() {
        if (count < 1 || count > MOST) {
            throw new IllegalArgumentException("--count takes 1 to " + MOST + "; for more, peek again with --after");
        }
    }

    @Override
    protected int execute() throws CommandException {
        List<Map<String, Object>> events = new ArrayList<>();
        try (NodeClient node = NodeClient.connect(home())) {
            RemoteStores stores = RemoteStores.holding(node, name);
            for (long after = afterId; events.size() < count; ) {
                List<Map<String, Object>> page = stores.peek(name, after, (int) Math.min(PAGE, count - events.size()));
                if (page.isEmpty()) {
                    break;
                }
                events.addAll(page);
                after = (Long) Objects.requireNonNull(page.get(page.size() - 1).get("id"));
            }
        }
        Terminal.out(json ? Json.write(events) : StoredEvents.table(events));
        return 0;
    }
}
