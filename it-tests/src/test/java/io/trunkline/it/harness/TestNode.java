package io.trunkline.it.harness;

import static io.trunkline.it.harness.Trunkline.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.trunkline.cli.internal.client.NodeClient;
import io.trunkline.cli.internal.local.LocalNode;
import io.trunkline.node.spi.home.Home;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import javax.management.Attribute;
import javax.management.ObjectName;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;

/** One node process of a {@link TestCluster}: its life, its signals and its MBeans. */
public final class TestNode {
    public static final String FACTORY = "jgroups.mux:name=Multiplexer";
    public static final String STACK = "jgroups.mux:type=Stack,name=tcp";
    public static final String CACHE = "trunkline.sample:service=Cache";
    public static final String CHAT = "trunkline.sample:service=Chat";
    public static final String COUNTER = "trunkline.sample:service=Counter";
    public static final String ROLL_CALL = "trunkline.sample:service=RollCall";

    private final LocalNode node;

    TestNode(LocalNode node) {
        this.node = node;
    }

    public static String service(String id) {
        return "jgroups.mux:type=Service,stack=tcp,name=" + id;
    }

    public static String deployment(String file) {
        return "trunkline:type=Deployment,name=" + file;
    }

    /** Starts the process with further {@code run} options, and waits for its ready line. It can be started again. */
    public TestNode start(String... options) throws Exception {
        node.start(options);
        return this;
    }

    /** Changes the command line of every later start. */
    public void editCommand(UnaryOperator<List<String>> edit) {
        node.editCommand(edit);
    }

    /** Starts the process, and does not wait. */
    public void launch(String... options) throws Exception {
        node.launch(options);
    }

    /** Starts a node that is expected to give up, and returns all that it printed as the result's {@code err}. */
    public Trunkline.Result startAndFail(String... options) throws Exception {
        node.launch(options);
        return new Trunkline.Result(awaitExit(), "", node.output());
    }

    /** Sends SIGTERM, and returns the exit status. */
    public int terminate() throws Exception {
        node.process().destroy();
        return awaitExit();
    }

    public int awaitExit() throws Exception {
        assertThat(node.process().waitFor(60, TimeUnit.SECONDS))
                .as("%s exits; it printed %s", name(), output())
                .isTrue();
        return node.process().exitValue();
    }

    /** Sends SIGKILL. */
    public void kill() {
        node.kill();
    }

    /** Sends SIGSTOP: the node keeps its sockets open and answers nothing. */
    public void freeze() throws Exception {
        signal("STOP");
    }

    /** Sends SIGCONT. */
    public void thaw() throws Exception {
        signal("CONT");
    }

    /** Makes the home before the first start, so that a test can change its files. */
    public Home prepareHome(boolean withSamples) throws Exception {
        home().prepare(Trunkline.INSTALLATION, withSamples);
        return home();
    }

    public void editStacks(UnaryOperator<String> edit) throws Exception {
        String before = Files.readString(home().stacks());
        String after = edit.apply(before);
        assertThat(after).as("the edited stacks.xml").isNotEqualTo(before);
        Files.writeString(home().stacks(), after);
    }

    /** Makes a home, with the samples, whose stacks {@link #isolate} can cut off. Call it before the first start. */
    public void prepareIsolation() throws Exception {
        Path descriptor = prepareHome(true).deployments().resolve("multiplexer-service.xml");
        String expose = "<attribute name='ExposeProtocols'>true</attribute></mbean>";
        Files.writeString(descriptor, Files.readString(descriptor).replace("</mbean>", expose));
        editStacks(xml -> xml.replaceFirst("<[\\w.]*SeedDiscovery", "<DISCARD/>$0"));
    }

    /** Drops all messages to and from this node, or stops doing so. Its sockets stay open. */
    public void isolate(boolean isolated) throws Exception {
        List<ObjectName> discards = jmx().query("*:protocol=DISCARD,*");
        assertThat(discards).as("DISCARD protocols").isNotEmpty();
        for (ObjectName discard : discards) {
            jmx().server().setAttribute(discard, new Attribute("discard_all", isolated));
        }
    }

    /** Deploys the archive, and asserts that it has started. */
    public void deploy(Archive<?> archive) throws Exception {
        try (InputStream zip = archive.as(ZipExporter.class).exportAsInputStream()) {
            deploy(archive.getName(), zip.readAllBytes());
        }
    }

    public void deploy(String name, byte[] content) throws Exception {
        Object state = invoke(NodeClient.KERNEL, "deploy", name, content);
        assertThat(state).as("%s: %s", name, get(deployment(name), "Problem")).isEqualTo("STARTED");
    }

    /** Copies the archive into the deployments directory, and does not wait. */
    public void drop(Archive<?> archive) {
        archive.as(ZipExporter.class)
                .exportTo(home().deployments().resolve(archive.getName()).toFile());
    }

    public void deploySample(String name) throws Exception {
        deploy(name, Files.readAllBytes(Trunkline.INSTALLATION.samples().resolve(name)));
    }

    public void undeploy(String name) throws Exception {
        invoke(NodeClient.KERNEL, "undeploy", name);
    }

    /** Waits until each of these services has its state. */
    public void awaitReady(String... ids) {
        for (String id : ids) {
            eventually().alias(id + " is ready on " + name()).until(() -> (Boolean) get(service(id), "Ready"));
        }
    }

    /** Runs a {@code trunkline} command with this node's {@code --home}. */
    public Trunkline.Result command(String command, Object... arguments) throws Exception {
        List<Object> all = new ArrayList<>(List.of(command, "--home", home().directory()));
        all.addAll(List.of(arguments));
        return Trunkline.command(all.toArray());
    }

    public NodeClient jmx() throws Exception {
        return node.client();
    }

    public Object get(String mbean, String attribute) throws Exception {
        return jmx().get(mbean, attribute);
    }

    public long number(String mbean, String attribute) throws Exception {
        return jmx().number(mbean, attribute);
    }

    public List<String> strings(String mbean, String attribute) throws Exception {
        return jmx().strings(mbean, attribute);
    }

    public Object invoke(String mbean, String operation, Object... arguments) throws Exception {
        return jmx().invoke(mbean, operation, arguments);
    }

    /** Returns this node's counterpart of a default port, such as 7800. */
    public int port(int defaultPort) {
        return defaultPort + node.portOffset();
    }

    public long pid() {
        return node.process().pid();
    }

    public String name() {
        return node.name();
    }

    public Home home() {
        return node.home();
    }

    /** Returns what the latest process has printed. */
    public String output() throws Exception {
        return node.output();
    }

    @Override
    public String toString() {
        return name();
    }

    /** The shell's own kill is there even where no kill program is installed. */
    private void signal(String signal) throws Exception {
        Trunkline.run(new ProcessBuilder("sh", "-c", "kill -s " + signal + " " + pid()))
                .assertSucceeded();
    }
}
