package io.trunkline.cli.internal.tls;

import io.trunkline.cli.internal.command.HomeCommand;
import io.trunkline.cli.internal.command.LeafCommand;
import io.trunkline.cli.internal.command.Terminal;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.security.spi.tls.Certificates;
import io.trunkline.security.spi.tls.NodeTls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "tls",
        description = "Creates a certificate authority for a cluster, and issues and installs the nodes' certificates.",
        subcommands = {TlsCommand.Issue.class, TlsCommand.Renew.class, TlsCommand.Install.class, TlsCommand.Show.class})
public final class TlsCommand {
    private abstract static class Signing extends LeafCommand {
        private static final int MOST_DAYS = 7_300;

        @Option(
                names = "--authority",
                paramLabel = "DIR",
                description = "The certificate authority's directory (default: ./trunkline-authority).")
        Path directory = Path.of("trunkline-authority");

        @Option(
                names = "--days",
                paramLabel = "N",
                description = "How many days the certificates are valid, from 1 to " + MOST_DAYS + " (default: 730).")
        private int days = 730;

        abstract List<Subject> nodes(Authority authority)
                throws CommandException, IOException, GeneralSecurityException;

        @Override
        protected void checkUsage() throws CommandException {
            if (days < 1 || days > MOST_DAYS) {
                throw new IllegalArgumentException("--days takes 1 to " + MOST_DAYS + ", not " + days);
            }
        }

        @Override
        protected final int execute() throws CommandException, IOException {
            try (var authority = new Authority(directory)) {
                for (Subject node : nodes(authority)) {
                    X509Certificate issued = authority.issue(node, Instant.now(), Duration.ofDays(days));
                    Terminal.out(authority.directoryOf(node.name()) + ": " + Certificates.describe(issued));
                }
            } catch (GeneralSecurityException e) {
                throw new CommandException("cannot sign with the authority in " + directory + ": " + e.getMessage(), e);
            }
            Terminal.out("Take each directory to its node, and run 'trunkline tls install DIR' there.");
            return 0;
        }
    }

    @Command(
            name = "issue",
            description = {
                "Issues a key and a certificate for each node.",
                "The first use creates the certificate authority. Keep its ca.key secret, and do not copy"
                        + " it to the nodes.",
                "Each certificate also names localhost, 127.0.0.1 and ::1, for tunnels."
            },
            footer = "trunkline tls issue a=192.0.2.1 b=192.0.2.2 c=192.0.2.3,c.example.com")
    static final class Issue extends Signing {
        @Parameters(
                arity = "1..*",
                paramLabel = "NAME=ADDRESS[,HOST...]",
                description = "A node's name, the IP address that it listens on, and any other addresses or host names"
                        + " that clients use for it.")
        private List<String> given = new ArrayList<>();

        private List<Subject> nodes = List.of();

        @Override
        protected void checkUsage() throws CommandException {
            super.checkUsage();
            nodes = given.stream().map(Subject::parse).toList();
            Set<String> seen = new HashSet<>();
            for (Subject node : nodes) {
                if (!seen.add(node.name().toLowerCase(Locale.ROOT))) {
                    throw new IllegalArgumentException(
                            "'" + node.name() + "' comes twice; give a node's addresses together, with commas");
                }
            }
        }

        @Override
        List<Subject> nodes(Authority authority) throws IOException, GeneralSecurityException {
            if (authority.create(Instant.now())) {
                Terminal.out("Created a new authority in " + directory + ". Keep its ca.key safe, and off the nodes.");
            }
            return nodes;
        }
    }

    @Command(
            name = "renew",
            description = "Issues new keys and certificates for the same nodes and addresses.",
            footer = "trunkline tls renew a")
    static final class Renew extends Signing {
        @Parameters(paramLabel = "NAME", description = "The names of the nodes to renew (default: all).")
        private List<String> names = new ArrayList<>();

        @Override
        protected void checkUsage() throws CommandException {
            super.checkUsage();
            names.forEach(Subject::checkName);
            if (!Authority.existsIn(directory)) {
                throw new CommandException("there is no authority in " + directory + "; give --authority");
            }
        }

        @Override
        List<Subject> nodes(Authority authority) throws CommandException, IOException {
            return authority.issued(names);
        }
    }

    @Command(
            name = "install",
            description = {
                "Installs a node's certificate in its home, and creates the home if there is none.",
                "A node that already runs with TLS uses the new certificate within 2 seconds. Any other"
                        + " node uses TLS from its next start."
            },
            footer = "trunkline tls install trunkline-authority/nodes/a")
    static final class Install extends HomeCommand {

        @Parameters(paramLabel = "DIR", description = "A directory with ca.pem, node.pem and node.key.")
        private Path from = Path.of("");

        @Override
        protected int execute() throws CommandException, IOException {
            boolean renewal = Files.exists(home().tls().resolve(NodeTls.CERTIFICATE_FILE));
            NodeTls installed = KeyFiles.install(from, home());
            Terminal.out(home().tls() + ": " + Certificates.describe(installed.certificate()));
            Terminal.out(
                    renewal
                            ? "A node that runs with TLS takes it up within seconds."
                            : "The node uses TLS on all its ports from its next start.");
            return 0;
        }
    }

    @Command(name = "show", description = "Checks and shows the certificate in a home.")
    static final class Show extends HomeCommand {

        @Override
        protected int execute() throws CommandException, IOException {
            Path directory = home().tls();
            NodeTls tls = NodeTls.load(directory)
                    .orElseThrow(() -> new CommandException(
                            "there is no certificate in " + directory + "; see 'trunkline tls issue --help'"));
            Terminal.out(Certificates.describe(tls.certificate()));
            tls.authorities().forEach(each -> Terminal.out("Trusts " + each.getSubjectX500Principal()));
            return 0;
        }
    }
}
