package io.trunkline.mux.internal.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SamplesTest {
    enum Variation {
        PLAIN(text -> text.getBytes(ISO_8859_1)),
        BOM(text -> ("\uFEFF" + text).getBytes(UTF_8)),
        CRLF(text -> text.replace("\n", "\r\n").getBytes(ISO_8859_1)),
        BIG_ENDIAN(text -> text.getBytes(UTF_16)),
        NOTEPAD(text -> ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(UTF_16LE)),
        OTHER_QUOTES(text ->
                text.replace('"', '`').replace('\'', '"').replace('`', '\'').getBytes(ISO_8859_1)),
        COMMENTS(text -> text.replace("/>", "/><!-- <AUTH/> -->").getBytes(ISO_8859_1)),
        SPACING(text ->
                (" " + text.replace("=\"", " =\t\"").replace("/>", "  />").replace("\n", "  \n")).getBytes(ISO_8859_1));

        private final Function<String, byte[]> save;

        Variation(Function<String, byte[]> save) {
            this.save = save;
        }
    }

    @TempDir
    Path folder;

    private Path save(String sample, Variation variation) throws IOException {
        return Files.write(folder.resolve(sample), variation.save.apply(Fixtures.sample(sample)));
    }

    @Test
    void theOldStackFormsAGroup() throws Exception {
        int[] ports = Fixtures.twoFreePorts();
        StackFile file =
                Fixtures.load(save("old-stacks.xml", Variation.PLAIN), Map.of("shop.hosts", Fixtures.seeds(ports)));

        Fixtures.assertFormsAGroup(file.stacks().get("orders"), 7850, ports, 200_000);
    }

    @Test
    void everyTranslationIsListedOnceWithItsLine() throws IOException {
        StackFile file = Fixtures.load(save("old-stacks.xml", Variation.PLAIN), Map.of());

        assertThat(file.translations())
                .map(line -> line.replaceFirst(".*?xml:(\\d+): (\\S+) .*", "$1 $2"))
                .containsExactlyInAnyOrder("""
                        3 TCP.singleton_name,4 TCP.start_port,4 TCP.loopback,4 TCP.enable_bundling,\
                        4 TCP.max_bundle_size,5 TCP.enable_diagnostics,5 TCP.oob_thread_pool.max_threads,\
                        13 TCPPING.timeout,13 TCPPING.num_initial_members,14 MERGE2,15 FD,15 FD.timeout,15 FD.shun,\
                        17 pbcast.NAKACK,17 pbcast.NAKACK.retransmit_timeout,17 pbcast.NAKACK.gc_lag,18 UNICAST,\
                        18 UNICAST.timeout,19 pbcast.STABLE.stability_delay,20 VIEW_SYNC,21 pbcast.GMS.shun,\
                        21 pbcast.GMS.view_bundling,22 FC,24 pbcast.STREAMING_STATE_TRANSFER,25 pbcast.FLUSH""".split(","));
    }

    @Test
    void theUpgradedFileKeepsItsExpressionsAndMeansTheSame() throws IOException {
        Path old = save("old-stacks.xml", Variation.PLAIN);
        String upgraded = Fixtures.load(old, Map.of()).upgraded();
        Map<String, String> properties = Map.of("shop.port", "7999");
        StackFile modern = Fixtures.load(Files.writeString(folder.resolve("new.xml"), upgraded), properties);

        assertThat(upgraded)
                .contains(
                        "bind_port=\"${shop.port:7850}\"",
                        "<FD_ALL3 timeout=\"12000\" interval=\"3000\"/>",
                        "Written for JGroups 2.x");
        assertThat(modern.translations()).isEmpty();
        assertThat(modern.stacks()).isEqualTo(Fixtures.load(old, properties).stacks());
        assertThat(modern.stacks()).isNotEqualTo(Fixtures.load(old, Map.of()).stacks());
    }

    @ParameterizedTest
    @EnumSource
    void theOldFileReadsTheSameHoweverItIsSaved(Variation variation) throws IOException {
        StackFile plain = Fixtures.load(save("old-stacks.xml", Variation.PLAIN), Map.of());
        StackFile varied = Fixtures.load(save("old-stacks.xml", variation), Map.of());

        assertThat(varied.stacks()).containsOnlyKeys("orders").isEqualTo(plain.stacks());
        assertThat(varied.translations()).isEqualTo(plain.translations());
    }

    @ParameterizedTest
    @EnumSource
    void bothTyposAreNamedHoweverTheFileIsSaved(Variation variation) throws IOException {
        Path file = save("typo-stacks.xml", variation);

        assertThatThrownBy(() -> Fixtures.load(file, Map.of()))
                .hasMessage(file + ":5: TCP has no attribute 'bind_prot'; did you mean 'bind_port'?\n" + file
                        + ":7: unknown protocol 'pbcast.NAKAK2'; did you mean 'pbcast.NAKACK2'?");
    }
}
