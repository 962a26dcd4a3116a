package io.trunkline.wildfly.internal.runtime;

import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import io.trunkline.base.spi.threads.DaemonThreads;
import io.trunkline.kernel.spi.DeploymentException;
import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import io.trunkline.kernel.spi.content.FileTrees;
import io.trunkline.kernel.spi.embed.EmbeddedKernel;
import io.trunkline.kernel.spi.embed.EmbeddedKernel.DeploymentSpec;
import io.trunkline.messaging.spi.runtime.NodeRuntime;
import io.trunkline.messaging.spi.runtime.NodeSettings;
import io.trunkline.mux.spi.ordered.VotersNeededException;
import io.trunkline.node.spi.NodeException;
import io.trunkline.node.spi.boot.Node;
import io.trunkline.node.spi.home.Home;
import io.trunkline.node.spi.security.NodeSecret;
import io.trunkline.security.spi.AdminPassword;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.management.ObjectName;
import org.jboss.logging.Logger;
import org.jboss.modules.ModuleLoadException;
import org.jboss.msc.Service;
import org.jboss.msc.service.ServiceBuilder;
import org.jboss.msc.service.ServiceName;
import org.jboss.msc.service.ServiceTarget;
import org.jboss.msc.service.StartContext;
import org.jboss.msc.service.StartException;
import org.jboss.msc.service.StopContext;
import org.jspecify.annotations.Nullable;

/** Runs the kernel, with the node's own MBeans and those of the model's resources, as one of WildFly's services. */
public final class KernelService {
    /** The module that exports what applications see. */
    public static final String API = "io.trunkline.api";

    static final ServiceName SERVICE = ServiceName.of("trunkline", "kernel");

    /**
     * The model at boot, with its expressions resolved.
     *
     * @param node what becomes system properties
     * @param attributes what is set on the node's own MBeans
     */
    public record Plan(
            Map<String, String> node,
            Map<ObjectName, Map<String, String>> attributes,
            List<DeploymentSpec> resources) {}

    private static final Logger LOG = Logger.getLogger("io.trunkline.wildfly");

    private final Map<String, DeploymentSpec> resources = new ConcurrentHashMap<>();
    private volatile @Nullable NodeProperties properties;
    private volatile @Nullable NodeRuntime runtime;
    private volatile @Nullable EmbeddedKernel kernel;

    /** WildFly's MBean server must be there first. */
    public void install(ServiceTarget target, ServiceName mbeanServer, Plan plan) {
        ServiceBuilder<?> builder = target.addService();
        Consumer<KernelService> provided = builder.provides(SERVICE);
        builder.requires(mbeanServer);
        builder.setInstance(new Service() {
                    @Override
                    public void start(StartContext context) {
                        context.asynchronous();
                        startThread("trunkline-start", () -> bootOrFail(plan, provided, context));
                    }

                    @Override
                    public void stop(StopContext context) {
                        stopAside(context, KernelService.this::shutDown);
                    }
                })
                .install();
    }

    /** The kernel waits for applications, which WildFly's few service threads must not. */
    static void stopAside(StopContext context, Runnable work) {
        context.asynchronous();
        startThread("trunkline-stop", () -> {
            try {
                work.run();
            } finally {
                context.complete();
            }
        });
    }

    static void startThread(String name, Runnable work) {
        DaemonThreads.named(name, KernelService.class).newThread(work).start();
    }

    public boolean isRunning() {
        return kernel != null;
    }

    public @Nullable DeploymentSpec resource(String name) {
        return resources.get(name);
    }

    /** Deploys or replaces a resource's MBean, or with null removes it. Returns why it does not run, if it does not. */
    public Optional<String> setResource(String name, @Nullable DeploymentSpec guest) {
        if (guest == null) {
            resources.remove(name);
            kernel().undeploy(name);
            return Optional.empty();
        }
        resources.put(name, guest);
        try {
            return Optional.of(kernel().deploy(List.of(guest)).get(0).problem()).filter(problem -> !problem.isEmpty());
        } catch (IOException e) {
            return Optional.of(FileTrees.describe(e));
        }
    }

    EmbeddedKernel kernel() {
        EmbeddedKernel running = kernel;
        if (running == null) {
            throw new IllegalStateException("Trunkline is not running; reload the server");
        }
        return running;
    }

    private void bootOrFail(Plan plan, Consumer<KernelService> provided, StartContext context) {
        try {
            boot(plan);
            provided.accept(this);
            context.complete();
        } catch (IOException | ModuleLoadException | DeploymentException | RuntimeException | LinkageError e) {
            LOG.debug("Trunkline did not start", e);
            try {
                shutDown();
            } finally {
                String reason = e instanceof IOException io ? NodeException.describe(io) : e.getMessage();
                context.failed(new StartException("Trunkline did not start: " + reason));
            }
        }
    }

    private void boot(Plan plan) throws IOException, ModuleLoadException, DeploymentException {
        Node.limitDeserialization();
        // Netty would try other logging libraries first, and JBoss Modules logs a stack trace for one that is absent.
        InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
        var node = new NodeProperties(plan.node());
        properties = node;
        var home = new Home(node.home());
        home.keepPrivate();
        NodeSecret.enforce(home, node.settings());
        NodeDescriptors.provideStacks(node.home());
        List<DeploymentSpec> own = NodeDescriptors.read(plan.attributes());
        var shared = new NodeRuntime(NodeSettings.from(System.getProperties()), AdminPassword.NONE);
        runtime = shared;
        var started = new EmbeddedKernel(
                ManagementFactory.getPlatformMBeanServer(),
                org.jboss.modules.Module.getBootModuleLoader(),
                List.of(API),
                shared,
                // Under the server's own directory, since clearing it must not disturb a home that is in use.
                Path.of(System.getProperty("jboss.server.temp.dir", ""), "trunkline"),
                node.settings().lifecycleTimeout(),
                "WildFly owns this node's deployments; use its deploy and undeploy commands",
                VotersNeededException.ADVICE
                        + ". In WildFly, write the attribute voters of /subsystem=trunkline, and reload");
        kernel = started;
        plan.resources().forEach(guest -> resources.put(guest.name(), guest));
        // A resource that fails is in the log, and leaves the rest running so that it can be corrected.
        String problems = started
                .deploy(Stream.concat(own.stream(), plan.resources().stream()).toList())
                .stream()
                .limit(own.size())
                .filter(status -> status.state() == DeploymentState.FAILED)
                .map(DeploymentStatus::problem)
                .collect(Collectors.joining("; "));
        if (!problems.isEmpty()) {
            throw new DeploymentException(problems);
        }
        LOG.infof("Trunkline ready: node %s, home %s", node.settings().name(), node.home());
    }

    private void shutDown() {
        EmbeddedKernel running = kernel;
        kernel = null;
        resources.clear();
        try {
            if (running != null) {
                running.close();
            }
        } finally {
            Optional.ofNullable(runtime).ifPresent(NodeRuntime::close);
            runtime = null;
            Optional.ofNullable(properties).ifPresent(NodeProperties::withdraw);
            properties = null;
        }
    }
}
