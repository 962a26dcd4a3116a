package io.trunkline.wildfly.internal.runtime;

import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import io.trunkline.kernel.spi.content.DeploymentContent;
import io.trunkline.kernel.spi.embed.EmbeddedKernel.DeploymentSpec;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jboss.as.server.deployment.Phase;
import org.jboss.as.server.deployment.Services;
import org.jboss.logging.Logger;
import org.jboss.msc.service.ServiceController;
import org.jboss.msc.service.ServiceName;
import org.jboss.msc.service.ServiceRegistry;
import org.jspecify.annotations.Nullable;

/**
 * WildFly takes each deployment through its phases by itself. This holds back those that are through until the other
 * service archives under way are too, so that the kernel gets one batch, and a joining node takes one flush.
 */
final class DeploymentBatcher {
    private static final Logger LOG = Logger.getLogger("io.trunkline.wildfly");
    private static final Duration LONGEST_WAIT = Duration.ofSeconds(60);
    private static final long POLL_MILLIS = 50;

    private record Offer(ServiceName service, DeploymentSpec guest, Consumer<DeploymentStatus> onSettled) {}

    private final KernelService host;
    private final Set<ServiceName> offered = ConcurrentHashMap.newKeySet();
    private final List<Offer> gathered = new ArrayList<>();

    DeploymentBatcher(KernelService host) {
        this.host = host;
    }

    synchronized void offer(
            ServiceRegistry services, ServiceName service, DeploymentSpec guest, Consumer<DeploymentStatus> onSettled) {
        gathered.add(new Offer(service, guest, onSettled));
        offered.add(service);
        if (gathered.size() == 1) {
            KernelService.startThread("trunkline-batch", () -> {
                try {
                    awaitOthers(services);
                } finally {
                    deploy(take());
                }
            });
        }
    }

    private synchronized List<Offer> take() {
        List<Offer> batch = new ArrayList<>(gathered);
        gathered.clear();
        batch.sort(Comparator.comparing(offer -> offer.guest().name()));
        return batch;
    }

    private void deploy(List<Offer> batch) {
        List<DeploymentStatus> statuses;
        try {
            statuses = host.kernel().deploy(batch.stream().map(Offer::guest).toList());
        } catch (IOException | RuntimeException e) {
            statuses = batch.stream()
                    .map(offer -> new DeploymentStatus(offer.guest().name(), DeploymentState.FAILED, e.toString(), e))
                    .toList();
        }
        for (int i = 0; i < batch.size(); i++) {
            offered.remove(batch.get(i).service());
            batch.get(i).onSettled().accept(statuses.get(i));
        }
    }

    /** Two looks must find nothing, since one is no snapshot of services that are changing. */
    private void awaitOthers(ServiceRegistry services) {
        long deadlineNanos = System.nanoTime() + LONGEST_WAIT.toNanos();
        try {
            for (int quiet = 0; quiet < 2; ) {
                Thread.sleep(POLL_MILLIS);
                List<String> coming = services.getServiceNames().stream()
                        .filter(name -> isServiceArchive(name) && isUnderWay(services, name))
                        .map(ServiceName::getSimpleName)
                        .toList();
                quiet = coming.isEmpty() ? quiet + 1 : 0;
                if (!coming.isEmpty() && System.nanoTime() - deadlineNanos > 0) {
                    LOG.warnf(
                            "Starting without %s, which WildFly is still deploying; they get a flush of their own",
                            coming);
                    return;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** An EAR counts, since it may turn out to hold some. */
    private static boolean isServiceArchive(ServiceName name) {
        ServiceName parent = name.getParent();
        boolean isUnit = parent != null
                && (parent.equals(Services.JBOSS_DEPLOYMENT_UNIT)
                        || Services.JBOSS_DEPLOYMENT_SUB_UNIT.equals(parent.getParent()));
        return isUnit
                && (DeploymentContent.isDeployable(name.getSimpleName())
                        || name.getSimpleName().toLowerCase(Locale.ROOT).endsWith(".ear"));
    }

    private boolean isUnderWay(ServiceRegistry services, ServiceName unit) {
        List<ServiceName> steps = new ArrayList<>(List.of(unit));
        Stream.of(Phase.values())
                .filter(phase -> phase.compareTo(Phase.INSTALL) <= 0)
                .forEach(phase -> steps.add(unit.append(phase.name())));
        if (!offered.contains(SarService.nameOf(unit))) {
            steps.add(SarService.nameOf(unit));
        }
        return steps.stream().anyMatch(step -> isComing(services.getService(step)));
    }

    /** A step that has failed, or lacks something that is not on its way, holds nobody back. */
    private static boolean isComing(@Nullable ServiceController<?> step) {
        if (step == null
                || step.getMode() == ServiceController.Mode.REMOVE
                || step.getMode() == ServiceController.Mode.NEVER) {
            return false;
        }
        return step.getState() == ServiceController.State.STARTING
                || (step.getState() == ServiceController.State.DOWN && !isBlocked(step, new HashSet<>()));
    }

    private static boolean isBlocked(ServiceController<?> step, Set<ServiceName> seen) {
        if (step.getState() != ServiceController.State.DOWN) {
            return step.getState() == ServiceController.State.START_FAILED;
        }
        return !step.missing().isEmpty()
                || step.requires().stream().filter(seen::add).anyMatch(name -> {
                    ServiceController<?> needed = step.getServiceContainer().getService(name);
                    return needed != null && isBlocked(needed, seen);
                });
    }
}
