package io.trunkline.wildfly.internal.runtime;

import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import io.trunkline.kernel.spi.descriptor.BeanSpec;
import io.trunkline.kernel.spi.embed.EmbeddedKernel.DeploymentSpec;
import java.util.function.Consumer;
import org.jboss.msc.Service;
import org.jboss.msc.service.ServiceBuilder;
import org.jboss.msc.service.ServiceName;
import org.jboss.msc.service.ServiceTarget;
import org.jboss.msc.service.StartContext;
import org.jboss.msc.service.StartException;
import org.jboss.msc.service.StopContext;

/** One archive's stay in the kernel. It is up once the archive has settled, and fails if the archive does. */
record SarService(ServiceName name, DeploymentSpec guest, KernelService host, DeploymentBatcher batcher)
        implements Service {
    private static final ServiceName MBEANS = ServiceName.JBOSS.append("mbean", "service");

    static ServiceName nameOf(ServiceName unit) {
        return unit.append("trunkline");
    }

    @Override
    public void start(StartContext context) throws StartException {
        if (host.kernel().has(guest.name())) {
            throw new StartException(
                    "Trunkline has a deployment of its own named " + guest.name() + "; rename this one");
        }
        context.asynchronous();
        batcher.offer(context.getController().getServiceContainer(), name, guest, status -> settled(context, status));
    }

    @Override
    public void stop(StopContext context) {
        KernelService.stopAside(context, () -> host.kernel().undeploy(guest.name()));
    }

    private void settled(StartContext context, DeploymentStatus status) {
        String problem = status.problem();
        if (status.state() != DeploymentState.FAILED) {
            try {
                publish(context.getChildTarget());
                context.complete();
                return;
            } catch (RuntimeException e) {
                problem = String.valueOf(e.getMessage());
            }
        }
        try {
            host.kernel().undeploy(guest.name());
        } finally {
            context.failed(new StartException(problem, status.cause()));
        }
    }

    /** These are the services that WildFly's own archives wait for when they name an MBean. */
    private void publish(ServiceTarget target) {
        for (BeanSpec bean : guest.beans()) {
            host.kernel().objectOf(bean.name()).ifPresent(object -> {
                ServiceName base = MBEANS.append(bean.name().toString());
                ServiceBuilder<?> builder = target.addService();
                Consumer<Object> value =
                        builder.provides(base.append("create"), base.append("start"), base.append("registration"));
                builder.setInstance(Service.newInstance(value, object)).install();
            });
        }
    }
}
