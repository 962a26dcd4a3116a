package io.trunkline.management.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.management.spi.health.NodeHealth;
import io.trunkline.management.spi.health.NodeReadiness;
import java.util.List;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HealthPageTest {
    /** What readiness needs of the replication and the broker. */
    public interface TroubleMXBean {
        String getProblem();

        String getDiskWarning();

        String getJournalProblem();

        String getJournalFailure();
    }

    private record Trouble(String getProblem, String getDiskWarning, String getJournalProblem, String getJournalFailure)
            implements TroubleMXBean {}

    /** What readiness needs of a stack. */
    public interface LinksMXBean {
        List<String> getUnreachableMembers();

        List<String> getSeparatedMembers();
    }

    private record Links(List<String> getUnreachableMembers, List<String> getSeparatedMembers) implements LinksMXBean {}

    /** What readiness needs of an ordered service. */
    public interface HostMXBean {
        String getStopReason();
    }

    private record Host(String getStopReason) implements HostMXBean {}

    private final MBeanServer server = MBeanServerFactory.newMBeanServer();
    private final NodeReadiness up = new NodeReadiness(server, () -> NodeHealth.UP);

    @ParameterizedTest
    @CsvSource({"STARTING,503", "UP,200", "STOPPING,503"})
    void plainHealthNamesTheStepOfLife(NodeHealth life, int code) {
        var node = new NodeReadiness(server, () -> life);

        assertThat(HealthPage.overall(node)).isEqualTo(new HealthPage(code, "{\"status\":\"" + life + "\"}\n"));
        assertThat(HealthPage.ready(node).code()).isEqualTo(code);
    }

    @Test
    void replicationProblemFailsBothWithItsText() throws Exception {
        server.registerMBean(new Trouble("no \"majority\"", "", "", ""), new ObjectName("trunkline:type=Replication"));

        assertThat(List.of(HealthPage.overall(up), HealthPage.ready(up)))
                .containsOnly(new HealthPage(503, "{\"status\":\"DOWN\",\"problems\":[\"no \\\"majority\\\"\"]}\n"));
    }

    @Test
    void nearlyFullDisksLeaveTheNodeReadyWithAlarms() throws Exception {
        server.registerMBean(new Trouble("", "", "little room", ""), new ObjectName("trunkline:type=Broker"));
        server.registerMBean(new Trouble("", "less", "", ""), new ObjectName("trunkline:type=Replication"));

        assertThat(List.of(HealthPage.overall(up), HealthPage.ready(up)))
                .containsOnly(new HealthPage(200, "{\"status\":\"UP\",\"alarms\":[\"little room\",\"less\"]}\n"));
    }

    @Test
    void anUnreachableMemberFailsHealthAndLeavesTheNodeReadyWithAnAlarm() throws Exception {
        server.registerMBean(new Links(List.of("B", "C"), List.of()), new ObjectName("mux:type=Stack,name=tcp"));
        String text = "[\"the stack 'tcp' cannot exchange messages with B, C\"]}\n";

        assertThat(HealthPage.overall(up)).isEqualTo(new HealthPage(503, "{\"status\":\"DOWN\",\"problems\":" + text));
        assertThat(HealthPage.ready(up)).isEqualTo(new HealthPage(200, "{\"status\":\"UP\",\"alarms\":" + text));
    }

    @Test
    void aMergeThatIsHeldBackIsAnAlarm() throws Exception {
        server.registerMBean(new Links(List.of(), List.of("B")), new ObjectName("mux:type=Stack,name=tcp"));

        assertThat(List.of(HealthPage.overall(up), HealthPage.ready(up))).allSatisfy(page -> {
            assertThat(page.code()).isEqualTo(200);
            assertThat(page.json()).contains("\"alarms\":[\"the stack 'tcp' cannot merge with B,");
        });
    }

    @Test
    void anOrderedServiceThatHasStoppedIsAnAlarmWithoutItsReason() throws Exception {
        server.registerMBean(
                new Host("cannot read card 4111"), new ObjectName("mux:type=Service,stack=tcp,name=stock"));
        server.registerMBean(new Host(""), new ObjectName("mux:type=Service,stack=tcp,name=seats"));

        assertThat(List.of(HealthPage.overall(up), HealthPage.ready(up))).allSatisfy(page -> {
            assertThat(page.code()).isEqualTo(200);
            assertThat(page.json())
                    .contains("\"alarms\":[\"the ordered service 'stock' on stack 'tcp' has stopped")
                    .doesNotContain("4111", "seats");
        });
    }

    @Test
    void failingJournalFailsBothWithItsText() throws Exception {
        server.registerMBean(new Trouble("", "", "no sync", "no sync"), new ObjectName("trunkline:type=Broker"));

        assertThat(List.of(HealthPage.overall(up), HealthPage.ready(up)))
                .containsOnly(new HealthPage(503, "{\"status\":\"DOWN\",\"problems\":[\"no sync\"]}\n"));
    }
}
