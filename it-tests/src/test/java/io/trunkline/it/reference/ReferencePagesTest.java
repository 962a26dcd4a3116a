package io.trunkline.it.reference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.trunkline.broker.spi.model.StoreSettings;
import io.trunkline.management.internal.metrics.FullScrape;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** The generated pages under docs/reference are complete and current. With {@code -Dreference.write} it rewrites them. */
class ReferencePagesTest {
    private static final String REWRITE = "mvn -q test -pl it-tests -am -Dtest=ReferencePagesTest"
            + " -Dsurefire.failIfNoSpecifiedTests=false -Dreference.write";
    private static final Path CHECKOUT = Path.of("..");
    private static final Pattern PACKAGE = Pattern.compile("(?m)^package (.*);");
    private static final Pattern MBEAN =
            Pattern.compile("(?m)^[ a-z]*interface (\\w+MX?Bean)\\b|@MXBean[^{]*?interface (\\w+)");

    @Test
    void theCommandsPageIsCurrent() throws Exception {
        check("commands.md", CommandsPage.render());
    }

    @Test
    void theMBeansPageIsCurrent() throws Exception {
        check("mbeans.md", MBeansPage.render());
    }

    @Test
    void theMetricsPageIsCurrent() throws Exception {
        check("metrics.md", MetricsPage.render());
    }

    @Test
    void everyMBeanInterfaceHasASection() throws IOException {
        List<String> declared = new ArrayList<>();
        for (Path file : productSources()) {
            String source = Files.readString(file);
            MBEAN.matcher(source).results().forEach(match -> {
                String inPackage = PACKAGE.matcher(source)
                        .results()
                        .findFirst()
                        .orElseThrow()
                        .group(1);
                declared.add(inPackage + "." + match.group(match.group(1) == null ? 2 : 1));
            });
        }
        assertThat(MBeansPage.SECTIONS)
                .map(MBeansPage.Section::management)
                .map(type -> type.getPackageName() + "." + type.getSimpleName())
                .as("MBeansPage.SECTIONS, which must give every MBean interface its ObjectName")
                .containsExactlyInAnyOrderElementsOf(declared);
    }

    @Test
    void everyMetricIsInTheScrape() throws IllegalAccessException {
        assertThat(FullScrape.families())
                .map(FullScrape.Family::name)
                .as("the metrics that FullScrape's server yields")
                .containsExactlyInAnyOrderElementsOf(FullScrape.declaredNames());
    }

    @Test
    void everyAlarmIsExplained() throws ClassNotFoundException {
        Object[] kinds = Class.forName("io.trunkline.broker.internal.jmx.AlarmRules$Alarm")
                .getEnumConstants();
        assertThat(MetricsPage.ALARMS)
                .map(MetricsPage.Alarm::kind)
                .as("MetricsPage.ALARMS, which must explain every kind of alarm")
                .containsExactlyInAnyOrderElementsOf(Arrays.stream(kinds)
                        .map(kind -> StoreSettings.word((Enum<?>) kind))
                        .toList());
    }

    @Test
    void everyExampleInTheHelpIsAValidCommandLine() throws ReflectiveOperationException {
        List<String> examples = CommandsPage.below(CommandsPage.commandLine().getCommandSpec())
                .flatMap(command -> CommandsPage.examples(command).stream())
                .toList();
        CommandLine parser = CommandsPage.commandLine();

        assertThat(examples).isNotEmpty().allSatisfy(example -> {
            String arguments = example.replaceAll("^trunkline | [<>] .*|'", "");
            assertThatNoException().as(example).isThrownBy(() -> parser.parseArgs(arguments.split(" ", -1)));
        });
    }

    private static void check(String name, String content) throws IOException {
        Path file = CHECKOUT.resolve("docs/reference").resolve(name);
        String page = "*This page is generated from the code. To renew it, run `" + REWRITE + "`.*\n\n" + content;
        if (System.getProperty("reference.write") != null) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, page);
        }
        assertThat(Files.exists(file)
                        && Files.readAllLines(file).equals(page.lines().toList()))
                .withFailMessage("docs/reference/%s is stale. Rewrite the generated pages with:%n%s", name, REWRITE)
                .isTrue();
    }

    private static List<Path> productSources() throws IOException {
        List<Path> sources = new ArrayList<>();
        for (String group : List.of("mbeans", "subsystem", "deployments")) {
            try (Stream<Path> files = Files.walk(CHECKOUT.resolve(group))) {
                files.filter(file -> file.toString().replace('\\', '/').matches(".*/src/main/java/.*\\.java"))
                        .forEach(sources::add);
            }
        }
        return sources;
    }
}
