package io.trunkline.cli.internal.deployment;

import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.xml.ForeignFiles;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Upload;
import io.trunkline.cli.internal.command.HomeCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.kernel.spi.DeploymentState;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import javax.management.ObjectName;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "deploy",
        description = {
            "Adds or replaces a deployment on a running node, and prints its state.",
            "STARTED means that the deployment runs. WAITING means that something it depends on is"
                    + " missing, and the node starts it when that arrives. In both cases the exit status is 0.",
            "The exit status is 1 if the file cannot be read or loaded, and the node then keeps the"
                    + " version that it has. It is also 1 if an MBean fails, and the deployment then stays"
                    + " FAILED until you replace or undeploy it."
        },
        footer = "trunkline deploy target/shop.sar")
public final class DeployCommand extends HomeCommand {

    @Parameters(
            paramLabel = "FILE",
            description = "A descriptor NAME-service.xml, or an archive or directory NAME.sar. The limit is 64 MiB,"
                    + " or a sixth of the node's heap if that is less. Copy a larger archive into the home's"
                    + " deployments directory.")
    @SuppressWarnings("NullAway.Init") // set by picocli
    private Path file;

    @Override
    protected int execute() throws CommandException, IOException {
        Upload upload = Upload.of(file);
        String name = upload.name();
        if (name.toLowerCase(Locale.ROOT).endsWith(".xml")) {
            refuseForeign(upload);
        }
        try (NodeClient node = NodeClient.connect(home())) {
            upload.requireRoomOn(node);
            Object state = node.invoke(NodeClient.KERNEL, "deploy", name, upload.content());
            String problem = "";
            for (ObjectName deployment : node.query("trunkline:type=Deployment,name=*")) {
                if (ObjectNames.key(deployment, "name").equals(name)) {
                    var values = node.getAll(deployment, "Notes", "Problem");
                    NodeClient.strings(values.get("Notes")).forEach(Terminal::out);
                    problem = Objects.toString(values.get("Problem"), "");
                }
            }
            if (DeploymentState.FAILED.name().equals(state)) {
                throw new CommandException("%s: FAILED: %s%nDeploy a corrected file in its place, or undeploy it."
                        .formatted(name, problem));
            }
            Terminal.out(name + ": " + state + (problem.isEmpty() ? "" : ": " + problem));
        }
        return 0;
    }

    /** The node would only say that the name is wrong, and renaming such a file does not help. */
    private void refuseForeign(Upload upload) throws CommandException {
        Optional<String> foreign;
        try {
            foreign = ForeignFiles.describe(XmlReader.read(upload.content(), upload.name()));
        } catch (XmlException reportedByTheNode) {
            return;
        }
        if (foreign.isPresent()) {
            throw new CommandException(file + ": " + foreign.get());
        }
    }
}
