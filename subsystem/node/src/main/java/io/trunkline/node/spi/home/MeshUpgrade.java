package io.trunkline.node.spi.home;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.trunkline.base.spi.files.DurableFiles;
import io.trunkline.base.spi.xml.ExpansionException;
import io.trunkline.base.spi.xml.PropertyExpander;
import io.trunkline.base.spi.xml.XmlElement;
import io.trunkline.base.spi.xml.XmlException;
import io.trunkline.base.spi.xml.XmlReader;
import io.trunkline.node.spi.NodeException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Brings the descriptors of a home of format 1 up to format 2. {@code RouterMesh} and {@code ReplicationMesh} are cut out of
 * them, and their stacks and dependencies go to a {@code NodeDirectory}. Two meshes on different stacks become two
 * directories. The new descriptor is written first and only once, so the upgrade can be repeated after a crash.
 */
final class MeshUpgrade {
    private static final String ROUTER_MESH = "io.trunkline.router.RouterMesh";
    private static final String REPLICATION_MESH = "io.trunkline.replication.ReplicationMesh";
    private static final String DIRECTORY = "trunkline:type=NodeDirectory";
    private static final String VOTERS_DIRECTORY = DIRECTORY + ",name=voters";
    private static final String NETWORK = "trunkline:type=RouterNetwork";
    private static final String REPLICATION = "trunkline:type=Replication";
    private static final String ROUTER_DESCRIPTOR = "router-service.xml";
    private static final String SHIPPED_STACK = "${trunkline.mesh.stack:tcp}";
    private static final String DECLARATION = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>";

    /** The tags of mbean elements, and the comments and CDATA sections that may hide one. */
    private static final Pattern MBEAN_TAG = Pattern.compile(
            "<!--.*?-->|<!\\[CDATA\\[.*?]]>|<(?<end>/)?(?:\\w+:)?mbean\\b(?<rest>(?:[^>\"']|\"[^\"]*\"|'[^']*')*+)>",
            Pattern.DOTALL);

    /** What a descriptor said of a mesh. An empty stack means that it did not run. */
    private record Mesh(String name, String stack, List<XmlElement> dependencies) {}

    private final Path deployments;
    private final Map<Path, String> descriptors = new TreeMap<>();

    /** What the descriptors said before an interrupted upgrade changed them. */
    private final Map<Path, String> saved = new TreeMap<>();

    private MeshUpgrade(Path deployments) {
        this.deployments = deployments;
    }

    static void run(Home home, boolean clustered) throws IOException {
        if (Files.isDirectory(home.deployments())) {
            try {
                new MeshUpgrade(home.deployments()).upgrade(home.data().resolve("deployments-1"), clustered);
            } catch (IOException | XmlException e) {
                throw new NodeException(
                        "cannot replace RouterMesh and ReplicationMesh by NodeDirectory in %s (%s); fix that, and start again"
                                .formatted(
                                        home.deployments(),
                                        e instanceof IOException io ? NodeException.describe(io) : e.getMessage()),
                        e);
            }
        }
    }

    private void upgrade(Path originals, boolean clustered) throws IOException {
        readDescriptors(originals);
        // A node of format 1 supplied the router's file again when it was missing, and replication's if it was
        // clustered.
        Optional<Mesh> routerMesh = find(ROUTER_MESH);
        Mesh routers = routerMesh.orElse(
                new Mesh("trunkline:type=RouterMesh", lacks(ROUTER_DESCRIPTOR) ? SHIPPED_STACK : "", List.of()));
        String suppliedStack = clustered ? SHIPPED_STACK : routers.stack();
        Mesh voters = find(REPLICATION_MESH)
                .orElse(new Mesh(
                        "trunkline:type=ReplicationMesh",
                        lacks(Home.REPLICATION_DESCRIPTOR) ? suppliedStack : "",
                        List.of()));
        boolean shared = expand(routers.stack()).equals(expand(voters.stack()));
        Map<String, String> names = new HashMap<>();
        names.put(routers.name(), DIRECTORY);
        names.put(voters.name(), shared ? DIRECTORY : VOTERS_DIRECTORY);

        if (lacks(Home.DIRECTORY_DESCRIPTOR)) {
            String mbeans = shared
                    ? directory(DIRECTORY, merge(routers, voters), "", names)
                    : directory(DIRECTORY, routers, "FindVoters", names)
                            + directory(VOTERS_DIRECTORY, voters, "ConnectRouters", names);
            DurableFiles.write(
                    deployments.resolve(Home.DIRECTORY_DESCRIPTOR),
                    DECLARATION + "\n<!-- How the nodes of this cluster find each other. -->\n"
                            + "<server xmlns=\"urn:jboss:service:7.0\">\n" + mbeans + "</server>\n");
        }
        for (Map.Entry<Path, String> descriptor : descriptors.entrySet()) {
            Path file = descriptor.getKey();
            String text = withImplied(withoutMeshes(descriptor.getValue(), names), voters.name(), REPLICATION);
            if (routerMesh.map(MeshUpgrade::dependsOnNetwork).orElse(true)) {
                text = withImplied(text, routers.name(), NETWORK);
            }
            String upgraded = rename(text, names);
            if (!upgraded.equals(descriptor.getValue())) {
                if (Files.notExists(originals.resolve(file.getFileName()))) {
                    DurableFiles.copy(file, originals.resolve(file.getFileName()));
                }
                DurableFiles.write(file, DECLARATION + upgraded);
            }
        }
    }

    private void readDescriptors(Path originals) throws IOException {
        try (Stream<Path> files = Files.list(deployments)) {
            for (Path file : files.toList()) {
                String name = String.valueOf(file.getFileName());
                if (name.toLowerCase(Locale.ROOT).endsWith("-service.xml") && !name.startsWith(".")) {
                    Path original = originals.resolve(name);
                    textOf(file).ifPresent(text -> descriptors.put(file, text));
                    if (Files.exists(original)) {
                        textOf(original).ifPresent(text -> saved.put(original, text));
                    }
                }
            }
        }
    }

    /** A file that cannot be read stops the upgrade if it may hold a mesh. The kernel reports any other. */
    private static Optional<String> textOf(Path file) {
        byte[] bytes = {};
        try {
            bytes = XmlReader.bytesOf(file);
            return Optional.of(XmlReader.text(bytes, file.toString()));
        } catch (XmlException e) {
            // Without its zero bytes, a name in UTF-16 reads as in ASCII.
            String letters = new String(bytes, ISO_8859_1).replace("\0", "");
            if (file.endsWith(ROUTER_DESCRIPTOR)
                    || file.endsWith(Home.REPLICATION_DESCRIPTOR)
                    || letters.contains("RouterMesh")
                    || letters.contains("ReplicationMesh")) {
                throw e;
            }
            return Optional.empty();
        }
    }

    private boolean lacks(String descriptor) {
        return Files.notExists(deployments.resolve(descriptor));
    }

    private Optional<Mesh> find(String code) {
        return Stream.concat(descriptors.entrySet().stream(), saved.entrySet().stream())
                .filter(descriptor -> descriptor.getValue().contains(code))
                .flatMap(descriptor -> withDescendants(XmlReader.read(
                        descriptor.getValue().getBytes(UTF_8),
                        descriptor.getKey().toString())))
                .filter(element -> element.name().equals("mbean") && code.equals(attribute(element, "code")))
                .findFirst()
                .map(MeshUpgrade::read);
    }

    private static Mesh read(XmlElement mbean) {
        String stack = "tcp";
        List<XmlElement> others = new ArrayList<>();
        for (XmlElement child : mbean.children()) {
            if (child.name().equals("attribute") && attribute(child, "name").equalsIgnoreCase("Stack")) {
                stack = content(child);
            } else {
                others.add(child);
            }
        }
        return new Mesh(attribute(mbean, "name"), stack, others);
    }

    /** The stacks are the same, so the text that the operator has written is kept. */
    private static Mesh merge(Mesh routers, Mesh voters) {
        return new Mesh(
                DIRECTORY,
                routers.stack().equals(SHIPPED_STACK) ? voters.stack() : routers.stack(),
                Stream.concat(routers.dependencies().stream(), voters.dependencies().stream())
                        .toList());
    }

    /** The directory follows the router's network and replication as they come and go, and must not stop with either. */
    private static String directory(String name, Mesh mesh, String turnedOff, Map<String, String> names) {
        List<String> lines = new ArrayList<>();
        lines.add("<attribute name=\"Stack\">" + mesh.stack() + "</attribute>");
        if (!turnedOff.isEmpty()) {
            lines.add("<attribute name=\"" + turnedOff + "\">false</attribute>");
        }
        lines.add(depends("trunkline:type=Broker"));
        mesh.dependencies().forEach(dependency -> lines.add(rename(markup(dependency), names)));
        lines.removeAll(List.of(depends(name), depends(NETWORK), depends(REPLICATION)));
        return "  <mbean code=\"io.trunkline.peering.NodeDirectory\" name=\"" + name + "\">\n"
                + lines.stream().distinct().map(line -> "    " + line + "\n").collect(Collectors.joining())
                + "  </mbean>\n";
    }

    private static String depends(String name) {
        return "<depends>" + name + "</depends>";
    }

    /** Leaves the rest of the text as it is. A mesh that is declared inside a dependency leaves its name there. */
    private static String withoutMeshes(String text, Map<String, String> names) {
        var kept = new StringBuilder();
        int copiedTo = 0;
        int depth = 0;
        int meshDepth = -1;
        for (Matcher tag = MBEAN_TAG.matcher(text); tag.find(); ) {
            String rest = tag.group("rest");
            if (rest == null) {
                continue;
            }
            boolean opens = tag.group("end") == null;
            if (opens && meshDepth < 0 && (rest.contains(ROUTER_MESH) || rest.contains(REPLICATION_MESH))) {
                meshDepth = depth;
                kept.append(text, copiedTo, tag.start())
                        .append(
                                depth == 0
                                        ? "<!-- Now a part of the NodeDirectory in " + Home.DIRECTORY_DESCRIPTOR
                                                + ". -->"
                                        : names.keySet().stream()
                                                .filter(rest::contains)
                                                .findFirst()
                                                .orElse(DIRECTORY));
            }
            depth += !opens ? -1 : rest.endsWith("/") ? 0 : 1;
            if (depth == meshDepth) {
                meshDepth = -1;
                copiedTo = tag.end();
            }
        }
        return kept.append(text, copiedTo, text.length()).toString();
    }

    private static boolean dependsOnNetwork(Mesh mesh) {
        return mesh.dependencies().stream()
                .anyMatch(dependency -> markup(dependency).contains(NETWORK));
    }

    /** Adds what a mesh waited for, and the directory does not, after each dependency or list that names the mesh. */
    private static String withImplied(String text, String mesh, String implied) {
        return text.replaceAll(
                "(?s)>\\s*" + Pattern.quote(mesh) + "\\s*(?:</(?:\\w+:)?depends-list-element\\s*>.*?)?"
                        + "</(?<prefix>(?:\\w+:)?)depends(?:-list)?\\s*>",
                "$0<${prefix}depends>" + implied + "</${prefix}depends>");
    }

    private static String rename(String text, Map<String, String> names) {
        String renamed = text;
        for (Map.Entry<String, String> name : names.entrySet()) {
            renamed = renamed.replaceAll(
                    "(?<=[>\"'\\s])" + Pattern.quote(name.getKey()) + "(?=\\s*[<\"'])", name.getValue());
        }
        return renamed;
    }

    private static String expand(String text) {
        try {
            return PropertyExpander.system().expand(text).strip();
        } catch (ExpansionException e) {
            return text;
        }
    }

    private static Stream<XmlElement> withDescendants(XmlElement element) {
        return Stream.concat(Stream.of(element), element.children().stream().flatMap(MeshUpgrade::withDescendants));
    }

    private static String attribute(XmlElement element, String name) {
        return element.attributes().getOrDefault(name, "").strip();
    }

    private static String markup(XmlElement element) {
        var tag = new StringBuilder("<" + element.name());
        element.attributes().forEach((name, value) -> tag.append(" " + name + "=\"" + escape(value) + "\""));
        return tag + ">" + content(element) + "</" + element.name() + ">";
    }

    private static String content(XmlElement element) {
        return escape(element.text().strip())
                + element.children().stream().map(MeshUpgrade::markup).collect(Collectors.joining());
    }

    private static String escape(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;").replace("\"", "&quot;");
    }
}
