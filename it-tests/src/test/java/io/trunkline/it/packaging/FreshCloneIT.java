package io.trunkline.it.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.it.harness.TestCluster;
import io.trunkline.it.harness.Trunkline;
import java.io.File;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a stranger gets from a clone: a node from {@code ./trunkline}, and libraries from {@code mvn install}. */
@Tag("slow")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class FreshCloneIT {
    private static final String VERSION = System.getProperty("trunkline.version");
    private static final Path JDK = Path.of(System.getProperty("java.home"));
    private static final String COPY_JARS = "org.apache.maven.plugins:maven-dependency-plugin:3.9.0:copy-dependencies";

    @TempDir
    static Path temp;

    private static Path clone;
    private static PrivateMaven maven;

    /** Commits the working tree to a repository of its own, so that the clone has the code under test. */
    @BeforeAll
    static void cloneTheCheckout() throws Exception {
        String tree = "--work-tree=" + Trunkline.CHECKOUT;
        git("init", "--bare", "origin");
        git("--git-dir=origin", tree, "add", "--all");
        git("--git-dir=origin", tree, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-mAll");
        git("clone", "origin", "my clone");
        clone = temp.resolve("my clone");
    }

    @Test
    @Order(1)
    void launcherBuildsAndRunsTheMainJob() throws Exception {
        assertThat(clone.resolve("subsystem/dist/target")).doesNotExist();
        var job = new MainJob(List.of("./trunkline"), JDK, clone);
        try (Running first = Running.start(job.builder("--version"), temp.resolve("build.out"))) {
            assertThat(first.awaitSuccess()).contains("Building Trunkline", VERSION);
        }
        job.run();
        assertThat(clone.resolve("subsystem/dist/target")).isDirectoryNotContaining("glob:**.{zip,gz}");
    }

    @ParameterizedTest
    @CsvSource({
        "mux, JChannelFactory",
        "coordination, FencedLock",
        "transport, VirtualMulticast",
        "client, TrunklineClient"
    })
    void libraryHasAModuleNameSourcesAndJavadoc(String library, String type) throws Exception {
        String base = installed().repository()
                + "/io/trunkline/%1$s/%2$s/%1$s-%2$s".formatted("trunkline-" + library, VERSION);
        String path = "io/trunkline/" + library + "/" + type;
        assertThat(ModuleFinder.of(Path.of(base + ".jar")).find("io.trunkline." + library))
                .isPresent();
        assertThat(entries(base + "-sources.jar")).contains(path + ".java");
        assertThat(entries(base + "-javadoc.jar"))
                .contains(path + ".html")
                .noneMatch(entry -> entry.contains("/internal/"));
    }

    @Test
    void documentedProjectFormsAClusterFromAPlainMain() throws Exception {
        Path project = build("talk", documented("xml"));
        assertThat(jars(project))
                .map(jar -> jar.replaceFirst("-\\d.*", ""))
                .containsExactlyInAnyOrder("trunkline-mux", "trunkline-base", "jgroups", "jakarta.inject-api");

        String classes = "target/classes" + File.pathSeparator + "target/dependency";
        try (var ports = new TestCluster(FreshCloneIT.class, 2);
                Running ann = talk(project, ports, "A", "-cp", classes + "/*")) {
            ann.awaitOutput("members: [A]");
            try (Running bob = talk(
                    project,
                    ports,
                    "B",
                    "-cp",
                    "target/classes",
                    "-p",
                    "target/dependency",
                    "--add-modules=io.trunkline.mux")) {
                bob.awaitOutput("members: [A, B]");
                ann.awaitOutput("members: [A, B]");
                ann.type("hello");
                bob.awaitOutput("A: hello");
                bob.type("goodbye");
                ann.awaitOutput("B: goodbye");
                bob.process().getOutputStream().close();
                bob.awaitSuccess();
            }
        }
    }

    /** A user's build does not see the versions that our parent pom manages for the dependencies of dependencies. */
    @ParameterizedTest
    @CsvSource({"client, transport", "transport, client", "client, mux"})
    void librariesBringOnlyTheNettyThatTheyAreTestedWith(String first, String second) throws Exception {
        String both = first + "</artifactId></dependency><dependency><groupId>io.trunkline</groupId><artifactId>"
                + "trunkline-" + second;
        String pom = documented("xml").replace("trunkline-mux", "trunkline-" + both);
        Path project = Files.createDirectory(temp.resolve(first + "-" + second));
        Files.writeString(project.resolve("pom.xml"), pom);
        installed().run(project, COPY_JARS);

        String tested = io.netty.util.Version.identify().get("netty-common").artifactVersion();
        assertThat(jars(project))
                .filteredOn(jar -> jar.startsWith("netty-"))
                .isNotEmpty()
                .allMatch(jar -> jar.contains(tested));
    }

    private static PrivateMaven installed() throws Exception {
        if (maven == null) {
            var fresh = new PrivateMaven(temp.resolve("maven"));
            fresh.run(clone, "-Dmaven.test.skip", "install");
            maven = fresh;
        }
        return maven;
    }

    private static Path build(String name, String pom) throws Exception {
        Path project = temp.resolve(name);
        Path sources = Files.createDirectories(project.resolve("src/main/java/com/example"));
        Files.writeString(sources.resolve("Talk.java"), documented("java"));
        Files.writeString(project.resolve("pom.xml"), pom);
        installed().run(project, "compile", COPY_JARS);
        return project;
    }

    private static Running talk(Path project, TestCluster ports, String name, String... paths) throws Exception {
        String seeds = "-Dtrunkline.seeds=127.0.0.1[%d],127.0.0.1[%d]"
                .formatted(ports.node("A").port(7800), ports.node("B").port(7800));
        var builder = new ProcessBuilder(JDK + "/bin/java", seeds).directory(project.toFile());
        builder.command().addAll(List.of(paths));
        builder.command()
                .addAll(List.of("com.example.Talk", name, "" + ports.node(name).port(0)));
        return Running.start(builder, project.resolve(name + ".out"));
    }

    private static String documented(String language) throws Exception {
        Matcher block = Pattern.compile("```" + language + "\n(.*?)```", Pattern.DOTALL)
                .matcher(Files.readString(clone.resolve("docs/reference/node.md")));
        assertThat(block.find()).as("a block of " + language).isTrue();
        return block.group(1);
    }

    private static List<String> jars(Path project) throws Exception {
        try (Stream<Path> jars = Files.list(project.resolve("target/dependency"))) {
            return jars.map(jar -> jar.getFileName().toString()).toList();
        }
    }

    private static List<String> entries(String jar) throws Exception {
        try (var zip = new ZipFile(jar)) {
            return zip.stream().map(ZipEntry::getName).toList();
        }
    }

    private static void git(String... arguments) throws Exception {
        var builder = new ProcessBuilder("git").directory(temp.toFile());
        builder.command().addAll(List.of(arguments));
        // Run from a hook, these would point at the developer's own index.
        builder.environment().keySet().removeIf(name -> name.startsWith("GIT_"));
        builder.environment().put("GIT_CONFIG_GLOBAL", "/dev/null");
        Trunkline.run(builder).assertSucceeded();
    }
}
