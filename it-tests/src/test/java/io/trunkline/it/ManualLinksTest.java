package io.trunkline.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The README and the pages under docs/ hang together. */
class ManualLinksTest {
    private static final Path README = Path.of("../README.md");
    private static final Pattern CODE = Pattern.compile("(?ms)^```.*?^```");
    private static final Pattern LOCAL_LINK = Pattern.compile("(?:]\\(|src=\")(?!https?:)([^)\"]+)");
    private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)");

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        List<String> broken = new ArrayList<>();
        for (Path page : Stream.concat(Stream.of(README, README.resolveSibling("CHANGELOG.md")), pages().stream())
                .toList()) {
            for (String link : find(LOCAL_LINK, page)) {
                String[] parts = link.split("#", 2);
                Path target = parts[0].isEmpty() ? page : page.resolveSibling(parts[0]);
                if (Files.notExists(target)
                        || (parts.length == 2 && !anchors(target).contains(parts[1]))) {
                    broken.add(page.getFileName() + " -> " + link);
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theIndexLinksToEveryPage() throws IOException {
        Path index = README.resolveSibling("docs/README.md");

        assertThat(find(LOCAL_LINK, index))
                .containsAll(pages().stream()
                        .filter(page -> !page.equals(index))
                        .map(page -> index.getParent().relativize(page).toString())
                        .toList());
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> files = Files.walk(README.resolveSibling("docs"))) {
            return files.filter(file -> file.toString().endsWith(".md")).toList();
        }
    }

    /** As GitHub derives them from the headings. */
    private static List<String> anchors(Path page) throws IOException {
        return find(HEADING, page).stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\p{L}\\p{N}_ -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private static List<String> find(Pattern pattern, Path page) throws IOException {
        String prose = CODE.matcher(Files.readString(page)).replaceAll("");
        return pattern.matcher(prose).results().map(match -> match.group(1)).toList();
    }
}
