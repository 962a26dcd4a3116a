package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.internal.lifecycle.Bean;
import io.trunkline.kernel.internal.lifecycle.BeanGroup;
import io.trunkline.kernel.internal.lifecycle.LifecycleContext;
import io.trunkline.kernel.spi.content.DeploymentContent;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServer;
import org.jboss.logging.Logger;

/** One loaded version of a deployment. Owned by the loop. */
final class DeploymentVersion {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    final DeploymentContent content;
    final DeploymentModules.Loaded loaded;

    /** The versions of other archives whose classes this one sees, by name. */
    final Map<String, DeploymentVersion> links;

    final BeanGroup group;
    final List<String> notes;
    private boolean sweeping;
    private boolean swept;

    DeploymentVersion(
            DeploymentContent content,
            DeploymentModules.Loaded loaded,
            Map<String, DeploymentVersion> links,
            BeanGroup group,
            List<String> notes) {
        this.content = content;
        this.loaded = loaded;
        this.links = links;
        this.group = group;
        this.notes = notes;
    }

    List<Bean> beans() {
        return group.beans();
    }

    /** Clears up after the application, once its MBeans are gone, and tells whether that is finished. */
    boolean sweep(LifecycleContext engine, MBeanServer server) {
        if (!sweeping) {
            sweeping = true;
            ClassLoaderLeaks leftovers = new ClassLoaderLeaks(content.name(), loaded.loader());
            engine.call("clearing up", content.name(), () -> leftovers.remove(server), () -> {}, failure -> {
                failure.ifPresent(cause -> LOG.warnf("%s: %s", content.name(), cause.getMessage()));
                swept = true;
            });
        }
        return swept;
    }
}
