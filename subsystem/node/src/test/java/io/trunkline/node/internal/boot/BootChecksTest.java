package io.trunkline.node.internal.boot;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import io.trunkline.node.spi.home.Home;
import java.util.List;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

class BootChecksTest {
    /** The attributes of a node directory that the check reads. */
    public interface DirectoryMXBean {
        String getStack();

        boolean isFindVoters();
    }

    private record Directory(String getStack, boolean isFindVoters) implements DirectoryMXBean {}

    @Test
    void votersNeedADirectoryThatLooksForThemOnAStack() throws JMException {
        MBeanServer server = MBeanServerFactory.newMBeanServer();
        server.registerMBean(new Directory("", true), new ObjectName("test:name=off"));
        server.registerMBean(new Directory("udp", false), new ObjectName("test:name=routers"));
        assertThatThrownBy(() -> BootChecks.requireVoterDirectory(server))
                .hasMessageContainingAll("--voters", Home.DIRECTORY_DESCRIPTOR, "Stack");

        server.registerMBean(new Directory("tcp", true), new ObjectName("test:name=voters"));
        assertThatCode(() -> BootChecks.requireVoterDirectory(server)).doesNotThrowAnyException();
    }

    @Test
    void aDirectoryThatFailsEndsTheBoot() {
        var failed = new DeploymentStatus(Home.DIRECTORY_DESCRIPTOR, DeploymentState.FAILED, "its reason", null);

        assertThatThrownBy(() -> BootChecks.requireSound(List.of(failed)))
                .hasMessageContainingAll("node directory", "its reason");
    }
}
