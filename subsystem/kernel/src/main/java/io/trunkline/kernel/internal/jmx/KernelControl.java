package io.trunkline.kernel.internal.jmx;

import static io.trunkline.kernel.spi.descriptor.ObjectNameParser.parse;

import io.trunkline.base.spi.jmx.DescribedMBean;
import io.trunkline.base.spi.jmx.EmittingMBean;
import io.trunkline.base.spi.jmx.ObjectNames;
import io.trunkline.base.spi.jmx.OwnMBeans;
import io.trunkline.kernel.internal.deploy.Dependency;
import io.trunkline.kernel.internal.deploy.Deployer;
import io.trunkline.kernel.internal.deploy.DeploymentDirectory;
import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.content.FileTrees;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.jspecify.annotations.Nullable;

/** The kernel's MBean, which also keeps one MBean registered for each deployment. */
public final class KernelControl implements KernelMXBean {
    public static final ObjectName NAME = ObjectNames.of("trunkline:type=Kernel");

    private static final String CHANGES = "trunkline.deployment.";
    private static final Pattern NEEDS_QUOTES = Pattern.compile("[,=:\"*?\\\\\n]");

    @FunctionalInterface
    interface Request<T> {
        T run() throws DeploymentException, IOException;
    }

    private final OwnMBeans beans;
    private final Deployer deployer;
    private final DeploymentDirectory directory;
    private Set<String> shown = Set.of();

    public KernelControl(MBeanServer server, Deployer deployer, DeploymentDirectory directory) {
        beans = new OwnMBeans(server);
        this.deployer = deployer;
        this.directory = directory;
    }

    public void register() {
        deployer.board().observe(this::show);
        var bean = new EmittingMBean(
                this,
                KernelMXBean.class,
                EmittingMBean.inBackground(),
                "A deployment has settled in a new state; the user data is its name",
                Stream.of("started", "waiting", "failed", "stopped", "undeployed")
                        .map(change -> CHANGES + change));
        deployer.board().listen((name, change, text) -> bean.emit(CHANGES + change, text, name));
        beans.register(NAME, bean);
    }

    public void unregister() {
        beans.unregister(NAME);
    }

    @Override
    public String[] getDeployments() {
        return deployer.board().reports().keySet().toArray(String[]::new);
    }

    @Override
    public List<Dependency> getDependencies() {
        return deployer.operator().dependencies();
    }

    @Override
    public String deploy(@Nullable String name, byte @Nullable [] content) {
        return refusing(() -> directory
                .deploy(given(name, "name"), given(content, "content"))
                .state()
                .name());
    }

    @Override
    public void undeploy(@Nullable String name) {
        refusing(() -> {
            directory.undeploy(given(name, "name"));
            return true;
        });
    }

    @Override
    public void scan() {
        refusing(() -> {
            directory.scan();
            return true;
        });
    }

    @Override
    public String[] previewStop(@Nullable String objectName) {
        return deployer.operator()
                .previewStop(parse(given(objectName, "objectName")))
                .toArray(String[]::new);
    }

    /** Turns a refusal into an exception that a client without our classes can read. */
    static <T> T refusing(Request<T> request) {
        String problem;
        try {
            return request.run();
        } catch (DeploymentException e) {
            problem = e.getMessage();
        } catch (IOException e) {
            problem = FileTrees.describe(e);
        }
        throw new IllegalArgumentException(problem);
    }

    private static <T> T given(@Nullable T argument, String parameter) {
        if (argument == null) {
            throw new IllegalArgumentException("'" + parameter + "' must not be null");
        }
        return argument;
    }

    private void show(Set<String> names) {
        shown.stream().filter(name -> !names.contains(name)).forEach(name -> beans.unregister(deploymentName(name)));
        for (String name : names) {
            if (!shown.contains(name)) {
                beans.register(
                        deploymentName(name),
                        new DescribedMBean(new DeploymentControl(name, deployer, directory), DeploymentMXBean.class));
            }
        }
        shown = Set.copyOf(names);
    }

    private static ObjectName deploymentName(String file) {
        String value = NEEDS_QUOTES.matcher(file).find() ? ObjectName.quote(file) : file;
        return ObjectNames.of("trunkline:type=Deployment,name=" + value);
    }
}
