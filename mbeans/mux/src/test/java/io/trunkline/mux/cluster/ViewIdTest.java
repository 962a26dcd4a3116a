package io.trunkline.mux.cluster;

import static io.trunkline.mux.cluster.Cluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.mux.MuxChannel;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ViewIdTest {
    @RegisterExtension
    final Cluster cluster = new Cluster();

    private final Member a = cluster.add("A");
    private final Member b = cluster.add("B");

    private static void assertRising(Recorder recorder) {
        assertThat(recorder.views.stream().map(it -> it.getViewId().getId()))
                .hasSizeGreaterThan(1)
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void idsRiseOverARestartOfTheStack() throws Exception {
        var recorder = new Recorder();
        a.connect("orders", recorder);
        a.factory.restartStack(Cluster.STACK);

        assertRising(recorder);
    }

    @Test
    void aSpectatorHasTheHostsIdsAlsoAfterAViewWithNoHost() throws Exception {
        a.factory.setRole("spectator");
        var spectator = new Recorder();
        MuxChannel watching = a.connect("orders", spectator);
        MuxChannel host = b.open("orders", new Recorder());
        for (int i = 0; i < 3; i++) {
            host.connect();
            eventually().untilAsserted(() -> assertThat(watching.getView().getViewId())
                    .isEqualTo(host.getView().getViewId()));
            host.disconnect();
            eventually().until(() -> spectator.hosts().isEmpty());
        }
        assertRising(spectator);
    }
}
