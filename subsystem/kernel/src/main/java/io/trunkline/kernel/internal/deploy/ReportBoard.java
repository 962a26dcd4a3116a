package io.trunkline.kernel.internal.deploy;

import io.trunkline.kernel.DeploymentState;
import io.trunkline.kernel.DeploymentStatus;
import io.trunkline.kernel.internal.lifecycle.Plan;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Publishes the deployments' reports, and logs each change once it has settled. Written by the loop alone. */
public final class ReportBoard {
    private static final Logger LOG = Logger.getLogger("io.trunkline.kernel");

    private final Map<String, Report> logged = new HashMap<>();
    private volatile Map<String, Report> reports = Map.of();
    private volatile Consumer<Set<String>> observer = names -> {};

    ReportBoard() {}

    /** The latest reports, sorted by name. */
    public Map<String, Report> reports() {
        return reports;
    }

    /** Tells the observer, on the loop, whenever the set of deployments has changed. */
    public void observe(Consumer<Set<String>> newObserver) {
        observer = newObserver;
    }

    void publish(Collection<Deployment> deployments, Plan plan, boolean closing) {
        Map<String, Report> fresh = new TreeMap<>();
        boolean swapping = deployments.stream().anyMatch(Deployment::awaitsSwap);
        for (Deployment deployment : deployments) {
            Report report = Report.of(deployment, plan);
            fresh.put(deployment.name, report);
            boolean failed = report.status().state() == DeploymentState.FAILED;
            boolean waitsInPassing = swapping && report.status().state() == DeploymentState.WAITING;
            if (!deployment.awaitsSwap()
                    && !waitsInPassing
                    && (failed || deployment.beans().stream().allMatch(plan::isSettled))) {
                log(report, logged.put(deployment.name, report));
            }
        }
        Set<String> before = reports.keySet();
        reports = Collections.unmodifiableMap(fresh);
        if (!before.equals(fresh.keySet())) {
            before.stream()
                    .filter(name -> !fresh.containsKey(name))
                    .forEach(name -> LOG.infof("%s %s", closing ? "Stopped" : "Undeployed", name));
            logged.keySet().retainAll(fresh.keySet());
            observer.accept(reports.keySet());
        }
    }

    /** Has a deployment's next report logged even if it equals the last, since it is about a new version. */
    void forget(String name) {
        logged.remove(name);
    }

    private static void log(Report report, @Nullable Report previous) {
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
        LOG.logf(level, "%s is %s%s", status.name(), status.state(), problem);
        if (status.cause() != null) {
            LOG.debug("The cause was", status.cause());
        }
    }
}
