package io.trunkline.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the Python sample that docs/guide/keyed-channels.md links to. */
@Tag("slow")
class PythonSampleTest {
    @RegisterExtension
    final Node node = new Node();

    @Test
    void rebuildsTheValueThatTheJavaClientSees() throws Exception {
        node.createPrices("mixed");

        Process python = new ProcessBuilder("/usr/bin/python3", "samples/price_feed.py", node.url())
                .redirectErrorStream(true)
                .start();
        node.closeLater(python::destroyForcibly);

        assertThat(new String(python.getInputStream().readAllBytes(), UTF_8)).isEqualTo("""
                snapshot {'symbol': 'DART', 'bid': 7.0, 'ask': 7.5, 'halted': True}
                delta    {'symbol': 'DART', 'bid': 7.25}
                rebuilt  {'symbol': 'DART', 'bid': 7.25, 'ask': 7.5}
                """);
        assertThat(python.waitFor()).isZero();
        LocalCache cache = Node.prices(node.connect()).cache().open().awaitCaughtUp(Node.LONG);
        assertThat(cache.get("DART").orElseThrow().fields())
                .isEqualTo(Map.of("symbol", "DART", "bid", 7.25, "ask", 7.5));
    }
}
