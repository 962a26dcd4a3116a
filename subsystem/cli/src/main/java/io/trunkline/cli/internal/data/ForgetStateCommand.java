package io.trunkline.cli.internal.data;

import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.client.Printed;
import io.trunkline.cli.internal.client.RemoteCoordination;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.mux.spi.SavedStates;
import io.trunkline.mux.spi.SavedStates.Entry;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "forget",
        description = {
            "Deletes the state that a service has saved on this node. An ordered service, a counter or a map is deleted for the whole cluster.",
            "Undeploy the service first, because a running service saves its state again when it stops. The voters refuse to delete what a node has open."
        })
final class ForgetStateCommand extends StateAction {
    @Parameters(paramLabel = "SERVICE", description = "The service id, or the name of a counter or a map.")
    private String service = "";

    @Option(
            names = "--kind",
            paramLabel = "KIND",
            converter = StateKind.Converter.class,
            description = "If several kinds have this name, the one to delete: saved, ordered, counter or map.")
    private @Nullable StateKind kind;

    @Option(
            names = "--stack",
            paramLabel = "STACK",
            description = "If several stacks have an ordered service with this id, delete the one on this stack.")
    private @Nullable String stack;

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "If the service has several saved states, delete the one in this file. 'state list' shows"
                    + " the files.")
    private @Nullable Path file;

    @Option(
            names = "--host",
            paramLabel = "NAME",
            description =
                    "Delete nothing. Instead, tell the running service that this missing node will never come back.")
    private @Nullable String host;

    @Override
    protected void checkUsage() {
        if (directory() != null) {
            implyKind(StateKind.SAVED, "--dir");
        }
        if (file != null) {
            implyKind(StateKind.SAVED, "--file");
        }
        if (host != null) {
            implyKind(StateKind.SAVED, "--host");
        }
        if (stack != null) {
            implyKind(StateKind.ORDERED, "--stack");
        }
    }

    private void implyKind(StateKind implied, String option) {
        if (kind != null && kind != implied) {
            throw new IllegalArgumentException(option + " applies only to the kind " + implied);
        }
        kind = implied;
    }

    @Override
    protected int execute() throws CommandException, IOException {
        if (host != null) {
            forgetHost(host);
        } else if (kind == StateKind.SAVED) {
            forgetFiles("");
        } else if (kind != null || nodeRuns()) {
            forgetThroughNode();
        } else {
            forgetFiles(knowsOfVoters() ? "; " + nodeIsNeeded() : "");
        }
        return 0;
    }

    private void forgetThroughNode() throws CommandException, IOException {
        boolean mayBeSaved = kind == null && !savedStates().of(service).isEmpty();
        try (NodeClient node = NodeClient.connect(home())) {
            if (kind == null && RemoteCoordination.of(node).isEmpty()) {
                forgetFiles("");
                return;
            }
            RemoteCoordination voters = RemoteCoordination.required(node);
            List<Map<String, Object>> logs = matchingLogs(voters, mayBeSaved);
            requireOne(logs, mayBeSaved);
            if (mayBeSaved) {
                forgetFiles("");
            } else {
                voters.forget(logs.get(0));
                Terminal.out(
                        Printed.line(StateKind.of(logs.get(0)).noun() + " '" + service + "': deleted on the voters"));
            }
        }
    }

    /** Without the leader's answer, a saved state of this name might not be the one that is meant. */
    private List<Map<String, Object>> matchingLogs(RemoteCoordination voters, boolean mayBeSaved)
            throws CommandException {
        try {
            return voters.logs().stream()
                    .filter(log -> service.equals(log.get("name")))
                    .filter(log -> kind == null || kind == StateKind.of(log))
                    .filter(log -> stack == null || stack.equals(log.get("stack")))
                    .toList();
        } catch (CommandException e) {
            throw new CommandException(
                    "nothing is deleted: " + e.getMessage()
                            + (mayBeSaved ? "\nTo delete the state that is saved on this node, add --kind saved" : ""),
                    e);
        }
    }

    private void requireOne(List<Map<String, Object>> logs, boolean saved) throws CommandException {
        List<String> choices = new ArrayList<>(saved ? List.of("--kind saved") : List.of());
        for (Map<String, Object> log : logs) {
            choices.add(
                    StateKind.of(log) == StateKind.ORDERED
                            ? "--stack " + log.get("stack")
                            : "--kind " + StateKind.of(log));
        }
        if (choices.isEmpty()) {
            String what = kind == null ? "saved state, ordered service, counter or map" : kind.noun();
            throw new CommandException(Printed.line("there is no %s '%s'%s; see 'trunkline state list'"
                    .formatted(what, service, stack == null ? "" : " on stack '" + stack + "'")));
        }
        if (choices.size() > 1) {
            throw new CommandException(
                    Printed.line("%d states have the name '%s'; see 'trunkline state list', and choose one with %s"
                            .formatted(choices.size(), service, String.join(" or ", choices))));
        }
    }

    private void forgetFiles(String hintIfNone) throws CommandException, IOException {
        SavedStates states = savedStates();
        List<Entry> all = states.of(service);
        List<Entry> chosen = all.stream()
                .filter(it -> file == null || it.file().getFileName().equals(file.getFileName()))
                .toList();
        if (chosen.isEmpty()) {
            throw new CommandException(Printed.line("service '" + service + "' has nothing saved in "
                    + (file != null ? file : states.directory()) + "; see 'trunkline state list'" + hintIfNone));
        }
        Entry first = chosen.get(0);
        if (!chosen.stream().allMatch(first::belongsWith)) {
            throw new CommandException(Printed.line("service '" + service + "' has " + chosen.size()
                    + " files of separate states; see 'trunkline state list', and choose one with --file"));
        }
        List<Entry> files = all.stream().filter(first::belongsWith).toList();
        states.forget(files);
        files.forEach(it -> Terminal.out(Printed.line("service '" + service + "': deleted " + it.file())));
    }

    private void forgetHost(String name) throws CommandException {
        try (NodeClient node = NodeClient.connect(home())) {
            int told = 0;
            for (ObjectName mbean : node.query("*:type=Service,stack=*,name=" + ObjectNames.value(service))) {
                if (node.strings(mbean.toString(), "MissingHosts").contains(name)) {
                    node.invoke(mbean.toString(), "forgetHost", name);
                    told++;
                }
            }
            if (told == 0) {
                throw new CommandException(Printed.line("no running service '" + service + "' misses a host '" + name
                        + "'; see the service's MissingHosts"));
            }
        }
        Terminal.out(Printed.line("service '" + service + "': host '" + name + "' is forgotten"));
    }
}
