package io.trunkline.cli.internal.data;

import io.trunkline.broker.Broker;
import io.trunkline.broker.spi.cluster.ClusterFiles;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.command.HomeCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.home.HomeData;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "backup",
        description = {
            "Copies a running node's home and local stores to a directory.",
            "The backup does not include clustered stores, ordered services, counters and maps, or messages that are only in memory. It"
                    + " includes the node's passwords and its TLS key, so keep it private.",
            "The copy is itself a home. To restore it, stop the original node and run a node with the"
                    + " copy as its --home."
        },
        footer = "trunkline backup /srv/backup/monday")
public final class BackupCommand extends HomeCommand {

    @Parameters(paramLabel = "DIR", description = "A new or empty directory.")
    private Path directory = Path.of("");

    @Override
    protected int execute() throws CommandException, IOException {
        var copy = new Home(directory);
        try (NodeClient node = NodeClient.connect(home())) {
            Path data = Path.of(String.valueOf(node.get(Broker.NAME, "DataDirectory")));
            HomeData.backup(home(), copy, into -> copyJournal(node, into));
            Terminal.out("Backed up to " + copy.directory() + "; 'trunkline run --home' starts from it");
            if (Files.exists(ClusterFiles.directory(data).resolve(ClusterFiles.IDENTITY))) {
                Terminal.err(
                        "trunkline: the copy has this node's local stores only; clustered stores, ordered services, counters and maps are not in it");
            }
            if (!Files.exists(data) || !Files.isSameFile(data, home().data())) {
                Terminal.err("trunkline: the broker's DataDirectory is " + data + "; before starting from the copy, set"
                        + " it to ${trunkline.home}/data in the copy's broker-service.xml");
            }
        }
        return 0;
    }

    private static void copyJournal(NodeClient node, Path into) throws IOException {
        try {
            node.invoke(Broker.NAME, "backup", into.toString());
        } catch (CommandException e) {
            throw new IOException(e.getMessage(), e);
        }
    }
}
