package io.trunkline.kernel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import io.trunkline.kernel.spi.content.FileTrees;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.function.UnaryOperator;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.MBeanServerDelegate;
import javax.management.MBeanServerFactory;
import javax.management.ObjectName;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A kernel with a directory and an MBean server of its own, closed after each test. */
final class TestNode implements BeforeEachCallback, AfterEachCallback {
    static final String KERNEL = "trunkline:type=Kernel";

    MBeanServer server;
    Path home;
    Path directory;
    Kernel kernel;

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        Probe.reset();
        server = MBeanServerFactory.newMBeanServer();
        home = Files.createTempDirectory("kernel test ");
        directory = Files.createDirectory(home.resolve("deployments"));
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        Probe.release();
        if (kernel != null) {
            kernel.close();
            assertThat(server.queryNames(null, null)).containsExactly(MBeanServerDelegate.DELEGATE_NAME);
            assertThat(home.resolve("work")).isEmptyDirectory();
        }
        FileTrees.delete(home);
    }

    static String server(String... mbeans) {
        return "<server>\n" + String.join("\n", mbeans) + "\n</server>\n";
    }

    static String mbean(String code, String name, String... body) {
        return "<mbean code='%s' name='%s'>%s</mbean>".formatted(code, name, String.join("", body));
    }

    /** A {@link Probe} named {@code t:n=LABEL}. */
    static String probe(String label, String... body) {
        return mbean(Probe.class.getName(), "t:n=" + label, attribute("Label", label) + String.join("", body));
    }

    static String attribute(String name, Object value) {
        return "<attribute name='" + name + "'>" + value + "</attribute>";
    }

    static String depends(String name) {
        return "<depends>" + name + "</depends>";
    }

    static String deployment(String file) {
        return "trunkline:type=Deployment,name=" + file;
    }

    static void eventually(org.awaitility.core.ThrowingRunnable assertion) {
        await().pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(30))
                .ignoreExceptions()
                .untilAsserted(assertion);
    }

    void boot() throws IOException {
        boot(UnaryOperator.identity());
    }

    void boot(UnaryOperator<KernelOptions> options) throws IOException {
        kernel = Kernel.create(options.apply(options()));
        kernel.start();
    }

    KernelOptions options() {
        return KernelOptions.of(directory, home.resolve("work")).withMBeanServer(server);
    }

    void write(String file, String... mbeans) throws IOException {
        Files.writeString(directory.resolve(file), server(mbeans));
    }

    DeploymentStatus deploy(String file, String... mbeans) throws DeploymentException {
        return kernel.deploy(file, server(mbeans).getBytes(StandardCharsets.UTF_8));
    }

    DeploymentStatus status(String file) {
        return kernel.deployments().stream()
                .filter(each -> each.name().equals(file))
                .findFirst()
                .orElseThrow();
    }

    void assertState(String file, DeploymentState state, String... inProblem) {
        DeploymentStatus status = status(file);
        assertThat(status.state()).as(status.toString()).isEqualTo(state);
        if (inProblem.length > 0) {
            assertThat(status.problem()).contains(inProblem);
        }
    }

    Object get(String name, String attribute) throws JMException {
        return server.getAttribute(new ObjectName(name), attribute);
    }

    void set(String name, String attribute, Object value) throws JMException {
        server.setAttribute(new ObjectName(name), new Attribute(attribute, value));
    }

    Object invoke(String name, String operation, String... arguments) throws JMException {
        String[] signature =
                Collections.nCopies(arguments.length, String.class.getName()).toArray(String[]::new);
        return server.invoke(new ObjectName(name), operation, arguments, signature);
    }

    boolean has(String name) throws JMException {
        return server.isRegistered(new ObjectName(name));
    }
}
