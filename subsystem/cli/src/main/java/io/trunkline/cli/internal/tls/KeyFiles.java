package io.trunkline.cli.internal.tls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.cli.internal.error.CommandException;
import io.trunkline.node.spi.home.Home;
import io.trunkline.security.spi.tls.NodeTls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;

/** The files of keys and certificates. */
public final class KeyFiles {
    private static final int LINE_CHARS = 64;

    private KeyFiles() {}

    /** Checks a node's three files, and copies them into a home. A running node takes them up by itself. */
    public static NodeTls install(Path from, Home home) throws CommandException, IOException {
        NodeTls checked = NodeTls.load(from)
                .orElseThrow(() -> new CommandException(from + " has no " + NodeTls.CERTIFICATE_FILE
                        + "; give one of the directories that 'trunkline tls issue' has listed"));
        Path to = home.tls();
        for (String name : List.of(NodeTls.AUTHORITY_FILE, NodeTls.CERTIFICATE_FILE)) {
            DurableFiles.writeForAll(to.resolve(name), Files.readAllBytes(from.resolve(name)));
        }
        DurableFiles.copy(from.resolve(NodeTls.KEY_FILE), to.resolve(NodeTls.KEY_FILE));
        return checked;
    }

    static byte[] pem(String label, byte[] encoded) {
        String body = Base64.getMimeEncoder(LINE_CHARS, new byte[] {'\n'}).encodeToString(encoded);
        return ("-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n").getBytes(US_ASCII);
    }
}
