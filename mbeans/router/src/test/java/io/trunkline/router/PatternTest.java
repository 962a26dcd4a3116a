package io.trunkline.router;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.router.internal.address.AddressSyntax;
import io.trunkline.router.internal.address.PatternTree;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Which pattern an address gets. */
class PatternTest {
    private static String match(String patterns, String address) {
        var tree = new PatternTree<String>();
        List.of(patterns.split(" ", -1)).forEach(pattern -> tree.put(pattern, pattern));
        return tree.match(address);
    }

    @ParameterizedTest
    @CsvSource({
        "a/b, a.b, a/b",
        "a/b, a/b/c,",
        "a/*, a,",
        "a/*, a/b/c,",
        "a/#, a, a/#",
        "a/#, ab,",
        "a a/#, a, a",
        "a/# a/* a/b, a/b, a/b",
        "a/# a/* a/b, a/c, a/*",
        "a/# a/* a/b, a/b/c, a/#",
        "a/# a/#/z, a/b/c/z, a/#/z",
        "a/#/* a/#/z, a/b/z, a/#/z",
        "a/#/z, a/z/b,",
        "*/b a/*, a/b, a/*",
        "a/b/c # , a/b/d, #",
        "a/* a/#, a/#, a/*"
    })
    void mostSpecificWins(String patterns, String address, String expected) {
        assertThat(match(patterns, address)).isEqualTo(expected);
    }

    @Test
    void manyWildcardsOnALongAddressComeToAnEnd() {
        assertThat(match("#/a/".repeat(15) + "z", "a/".repeat(500))).isNull();
    }

    @Test
    void removalLeavesLongerAndShorterPatterns() {
        var tree = new PatternTree<String>();
        List.of("a", "a/b", "a/b/c").forEach(pattern -> tree.put(pattern, pattern));

        tree.remove("a.b");

        assertThat(Stream.of("a", "a/b", "a/b/c").map(tree::match)).containsExactly("a", null, "a/b/c");
    }

    @Test
    void anyNodeNameGivesOneWordOfItsOwn() {
        List<String> ids = Stream.of("node-7800", "a/b", "a?b", "all", "é".repeat(200))
                .map(AddressSyntax::routerId)
                .toList();

        assertThat(ids)
                .startsWith("node-7800")
                .allMatch(AddressSyntax::isRouterId)
                .doesNotHaveDuplicates();
    }
}
