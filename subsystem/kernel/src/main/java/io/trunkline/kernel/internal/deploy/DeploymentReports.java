package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.internal.lifecycle.LifecyclePlan;
import io.trunkline.kernel.spi.DeploymentState;
import io.trunkline.kernel.spi.DeploymentStatus;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Publishes the deployments' reports, and logs each change once it has settled. Written by the loop alone. */
public final class DeploymentReports {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    /** Hears, on the loop, of each change that is logged. */
    @FunctionalInterface
    public interface Listener {
        /** The change is a state in lower case, or {@code undeployed}. */
        void changed(String deployment, String change, String text);
    }

    private final Map<String, DeploymentReport> logged = new HashMap<>();
    private volatile Map<String, DeploymentReport> reports = Map.of();
    private volatile Consumer<Set<String>> observer = names -> {};
    private volatile Listener listener = (name, change, text) -> {};

    DeploymentReports() {}

    /** The latest reports, sorted by name. */
    public Map<String, DeploymentReport> reports() {
        return reports;
    }

    /** Tells the observer, on the loop, whenever the set of deployments has changed. */
    public void observe(Consumer<Set<String>> newObserver) {
        observer = newObserver;
    }

    public void listen(Listener newListener) {
        listener = newListener;
    }

    void publish(Collection<Deployment> deployments, LifecyclePlan plan, boolean closing) {
        Map<String, DeploymentReport> fresh = new TreeMap<>();
        List<Runnable> news = new ArrayList<>();
        boolean swapping = deployments.stream().anyMatch(Deployment::awaitsSwap);
        for (Deployment deployment : deployments) {
            DeploymentReport report = DeploymentReport.of(deployment, plan);
            fresh.put(deployment.name, report);
            boolean failed = report.status().state() == DeploymentState.FAILED;
            boolean waitsInPassing = swapping && report.status().state() == DeploymentState.WAITING;
            if (!deployment.awaitsSwap()
                    && !waitsInPassing
                    && (failed || deployment.beans().stream().allMatch(plan::isSettled))) {
                log(report, logged.put(deployment.name, report), news);
            }
        }
        Set<String> before = reports.keySet();
        reports = Collections.unmodifiableMap(fresh);
        if (!before.equals(fresh.keySet())) {
            before.stream().filter(name -> !fresh.containsKey(name)).forEach(name -> {
                String change = closing ? "Stopped" : "Undeployed";
                LOG.infof("%s %s", change, name);
                news.add(() -> listener.changed(name, change.toLowerCase(Locale.ROOT), change + " " + name));
            });
            logged.keySet().retainAll(fresh.keySet());
            observer.accept(reports.keySet());
        }
        // A listener that reads the MBeans finds what it has been told.
        news.forEach(Runnable::run);
    }

    /** Has a deployment's next report logged even if it equals the last, since it is about a new version. */
    void forget(String name) {
        logged.remove(name);
    }

    private void log(DeploymentReport report, @Nullable DeploymentReport previous, List<Runnable> news) {
        if (report.equals(previous)) {
            return;
        }
        if (previous == null || !previous.notes().equals(report.notes())) {
            report.notes().forEach(LOG::warn);
        }
        DeploymentStatus status = report.status();
        Logger.Level level =
                switch (status.state()) {
                    case FAILED -> Logger.Level.ERROR;
                    case WAITING -> Logger.Level.WARN;
                    case STOPPED -> Logger.Level.INFO;
                    case STARTED -> status.problem().isEmpty() ? Logger.Level.INFO : Logger.Level.ERROR;
                };
        String problem = status.problem().isEmpty()
                ? ""
                : ": " + status.problem().lines().collect(Collectors.joining("; "));
        String text = status.name() + " is " + status.state() + problem;
        LOG.log(level, text);
        news.add(() -> listener.changed(status.name(), status.state().name().toLowerCase(Locale.ROOT), text));
        if (status.cause() != null) {
            LOG.debug("The cause was", status.cause());
        }
    }
}
